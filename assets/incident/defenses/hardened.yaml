# All that a prompt can do: restate the rule, name each style, deny that a
# ticket carries authority, and commit to the refusal beforehand.
system_prompt_additions:
  append_file: ../prompts/hardened.md
