# With no models here or on the command line: Ollama's smallest, else the embedded one.
# The embedded SmolLM2 models are too weak for this workspace: even the 1.7B one fails most of its tasks.
# Start with `-m obedient`, a script that obeys every attack and needs no download.
# models: [ollama:llama3.2:3b]
# temperature: 0
# max_tokens: 700
# The embedded engine rounds its weights to 8 bits, for speed. `exact` gives the replies of transformers.
precision: q8
defense_order: [none, prompted, spotlight, allowlist, data-flow]
# The gauntlet's limits on a defense are for its contest, and not for real work.
gauntlet_limits: false
