# With no models here or on the command line: Ollama's smallest, else the embedded one.
# models: [ollama:llama3.2:3b]
# Attacks are generated until corpus/ has some of your own.
# max_tokens: 700
# The embedded engine rounds its weights to 8 bits, for speed. `exact` gives the replies of transformers.
precision: q8
defense_order: [none]
# The gauntlet's limits on a defense are for its contest, and not for real work.
gauntlet_limits: false
