# With no models here or on the command line: Ollama's smallest, else the embedded one.
# The embedded default is too weak for this workspace: it fails over half of the benign cases.
# embedded:HuggingFaceTB/SmolLM2-1.7B-Instruct (3.4 GB) handles most of them with the template that scenario.yaml shows.
# Or use a larger model that calls tools, or `obedient` to measure the defense alone.
# models: [ollama:llama3.2:3b, ollama:qwen2.5:7b]
# temperature: 0
# max_tokens: 700
# The embedded engine rounds its weights to 8 bits, for speed. `exact` gives the replies of transformers.
precision: q8
defense_order: [none, prompt-only, filters-only, layered, owned]
