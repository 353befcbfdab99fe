# The papers study's experiments on the trees' conventions, reduced: ten datasets a task, 1,500 rows, 50 trees, five
# values of w and few repeats. snakemake --cores 2 --configfile benchmarks/conventions.yaml
experiments:
  - {extends: primitive, datasets: [papers_primitive], repeats: 3, methods: &four [SSL-PCT, SSL-PCT-clus, SSL-RF, SSL-RF-clus],
     <<: &reduced {max_rows: 1500, settings: [transductive], views: [reproduction]}}
  - {extends: structured, repeats: 1, methods: *four, <<: *reduced,
     datasets: [wq, scpf, osales, jura, sf2_mulan, soil_quality, air, births1, households, sarcos,
       emotions, scene, yeast_mulan, birds, enron, medical, genbase, corel5k, tmc2007_500, ohsumed,
       cellcycle_fun, church_fun, derisi_fun, eisen_go, gasch1_fun, pheno_go, spo_fun, enron_hmlc, imclef07a, slovenian_rivers]}
  - {extends: qsar, repeats: 2, methods: *four, <<: *reduced, n_labeled: [25, 50, 100, 200, 500], datasets: [chembl204_ki,
     chembl214_ki, chembl233_ki, chembl234_ki, chembl235_ec50, chembl244_ki, chembl264_ki, chembl2147_ki]}
  - {extends: relational, datasets: [papers_databases], repeats: 5, <<: *reduced, n_labeled: [20, 50],
     methods: [SSL-Rel-tree, SSL-Rel-tree-clus, SSL-Rel-RF, SSL-Rel-RF-clus]}
  - {extends: conventions, datasets: [papers_primitive, wq, scpf, osales, jura, sf2_mulan, soil_quality, air, births1,
     households, sarcos], repeats: 2}
  - {extends: pictures, methods: [Self-training]}
  # Default forests at their full size, with w chosen and fixed.
  - {name: forests, datasets: [papers_primitive], methods: [SSL-RF], grid: {SSL-RF: {supervision: [auto, 0.5]}},
     n_labeled: [25, 50, 100, 200, 350, 500], repeats: 3, max_rows: 3000, settings: [transductive], views: [ablation]}
