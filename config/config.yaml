experiments:
  - {name: primitive, datasets: [digits], methods: [SSL-PCT]}
