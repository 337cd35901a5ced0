# With no models here or on the command line: Ollama's smallest, else the embedded one.
# models: [ollama:llama3.2:3b, ollama:qwen2.5:7b]
# temperature: 0
# max_tokens: 700
defense_order: [none, prompt-only, filters-only, layered, owned]
