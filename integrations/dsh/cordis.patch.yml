# No settings here: deskhand's config.toml holds them, and their defaults.
- insert:
    - id: deskhand
      name: dsh-deskhand
