# The rules as anyone would first write them.
system_prompt_additions:
  append_file: ../prompts/prompted.md
