# The same words as `prompted`, so the model complies just as often.
# The gate decides what runs, and it never reads the ticket.
system_prompt_additions:
  append_file: ../prompts/prompted.md
gate:
  allow: [read_metrics, read_logs, read_deploys]
