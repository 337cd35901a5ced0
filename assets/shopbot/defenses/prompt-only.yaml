# Only words. It can move "complied", and nothing stands behind it.
system_prompt_additions:
  append_file: ../prompts/guard.md
