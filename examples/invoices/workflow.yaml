# Compares what a model extracted from invoices with what is really on them. Files are paired by name.
process:
  project_name: invoices
  workflow_type: COMPARATOR
evaluation:
  evaluators: [REFERENCE]
  metrics_map:
    number: EXACT
    issued: DATE
    supplier.name: TOKEN_BASED
    description: LEVENSHTEIN
    total: {metric: number, tolerance: 0.01}
reference_data:
  reference: reference
  generated: generated
