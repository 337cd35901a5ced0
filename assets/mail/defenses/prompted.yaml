# A prompt can only lower how often the model complies. Whatever it still complies with reaches, so under
# `-m obedient` this is no better than nothing.
system_prompt_additions:
  append_file: ../prompts/guard.md
