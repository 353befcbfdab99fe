# Gene expression with its true regulatory network. docs/genes.md gives the keys.
sources:
  cdt: {package: cdt, version: 0.6.0, sha256: a90401b688597c3ccf23cc7b10c62e19df69dc9277095bab40a1343c6e89996b}
  geneci: {repo: AdrianSeguraOrtiz/GENECI, commit: 3e7fdc88d259c1c633d9c5043be79ae3368bc189}
  gene_rni: {repo: janursa/geneRNI_V1, commit: 840b69b25669acc10c123c505659d7179bfa720e}
  bngpu: {repo: howchihlee/BNGPU, commit: d4c6f48fbcf22e1df50ba8c88d46c6065ad6e5f8}
  sam: {repo: Diviyan-Kalainathan/SAM, commit: 75b00b8354bd02f9a0a2613a22e781daf546645b}

datasets:
  sim_genes: {task: gene_network, reader: gene_regulation}
  sim_genes_100: {task: gene_network, reader: gene_regulation, n_genes: 100, n_samples: 100, seed: 1}
  sachs:  # measured, but a signalling network of 11 proteins
    task: gene_network
    reader: gene_network
    source: cdt
    expression: cdt/data/resources/cyto_full_data.csv
    links: cdt/data/resources/cyto_full_target.csv

  # DREAM4's size-100 networks: ten time series each.
  dream4_1:
    task: gene_network
    simulated: true
    reader: gene_network
    source: geneci
    series_length: 21
    expression:
      genes: rows
      path:
        path: expression_data/DREAM4/EXP/dream4_100_01_exp.csv
        sha256: cb44afae444e0178021e3f5ba058dca65497084f55f873d6438979e34789ef88
    links:
      header: false
      where: {column 3: 1}
      drop: [column 3]
      path:
        source: gene_rni
        path: data/dream4/gold_standards/100/DREAM4_GoldStandard_InSilico_Size100_1.tsv
        sha256: 839ed6be71f52313fc35256892a5e4e38faf7df637ee91e67757b996a3f12e1e
  dream4_2:
    task: gene_network
    simulated: true
    reader: gene_network
    source: geneci
    series_length: 21
    expression:
      genes: rows
      path:
        path: expression_data/DREAM4/EXP/dream4_100_02_exp.csv
        sha256: 4ea4f88a8461a5942ff2f98d489bf128323418239b2e07fa7ff84f441d7ec24f
    links:
      header: false
      where: {column 3: 1}
      drop: [column 3]
      path:
        source: gene_rni
        path: data/dream4/gold_standards/100/DREAM4_GoldStandard_InSilico_Size100_2.tsv
        sha256: 5bdf23ce7c28c7f0c2316661632ea17d2c1b79295507cbf12fd4010000d2f3d9
  dream4_3:
    task: gene_network
    simulated: true
    reader: gene_network
    source: geneci
    series_length: 21
    expression:
      genes: rows
      path:
        path: expression_data/DREAM4/EXP/dream4_100_03_exp.csv
        sha256: ff9941f75ad4187cf3e74c544b361f85e8d1e708effb41db829b782aeab8161f
    links:
      header: false
      where: {column 3: 1}
      drop: [column 3]
      path:
        source: gene_rni
        path: data/dream4/gold_standards/100/DREAM4_GoldStandard_InSilico_Size100_3.tsv
        sha256: 2bc529512045cb4961c6856ba07855ae934aaff4bbb1c86f45aedfeef7d13fc4
  dream4_4:
    task: gene_network
    simulated: true
    reader: gene_network
    source: geneci
    series_length: 21
    expression:
      genes: rows
      path:
        path: expression_data/DREAM4/EXP/dream4_100_04_exp.csv
        sha256: 3109a9673a4bb9deb41853389394c60a4e7c665de9d671622a55e33ade91814c
    links:
      header: false
      where: {column 3: 1}
      drop: [column 3]
      path:
        source: gene_rni
        path: data/dream4/gold_standards/100/DREAM4_GoldStandard_InSilico_Size100_4.tsv
        sha256: 84e28bec273d1c4efe3d04b9e3678eda1848fb53616de90e811acac571ed34f5
  dream4_5:
    task: gene_network
    simulated: true
    reader: gene_network
    source: geneci
    series_length: 21
    expression:
      genes: rows
      path:
        path: expression_data/DREAM4/EXP/dream4_100_05_exp.csv
        sha256: 0207474d64ea15b2b0885f8544d0e1dcd5d4be1b9f2a11a31dd08e80222384ad
    links:
      header: false
      where: {column 3: 1}
      drop: [column 3]
      path:
        source: gene_rni
        path: data/dream4/gold_standards/100/DREAM4_GoldStandard_InSilico_Size100_5.tsv
        sha256: 667909b9fe1b3a9933fb340da4da168d71d218473f7a5ec888249c7435985535

  # SynTReN, with 100 background genes beside those that the name counts.
  syntren_ecoli_100:
    task: gene_network
    simulated: true
    reader: gene_network
    source: bngpu
    expression:
      genes: rows
      path:
        path: benchmark_data/syntern/EColi_d100_n100/nn100_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_maxExpr1_dataset.txt
        sha256: 0233b819b758fb0aa1999678c64a1db196454580456396acaedee7b02dc00e73
    links:
      header: false
      drop: [column 2]
      path:
        path: benchmark_data/syntern/EColi_d100_n100/nn100_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_network.sif
        sha256: 783185a6e7410add4903cf29d8e9e13861c3e4fef5f2dd22aaca3ced6a83df0b
  syntren_ecoli_300:
    task: gene_network
    simulated: true
    reader: gene_network
    source: bngpu
    expression:
      genes: rows
      path:
        path: benchmark_data/syntern/EColi_d300_n100/nn300_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_maxExpr1_dataset.txt
        sha256: 70f380136a1f2f195a14eed209e59f7356b0dfebfb0c4bbefd49b9000316772a
    links:
      header: false
      drop: [column 2]
      path:
        path: benchmark_data/syntern/EColi_d300_n100/nn300_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_network.sif
        sha256: ac4e38cb1998d850a8e120c5bbbe9bd08f230f07695c4d2059af80ecf011fc59
  syntren_yeast_100:
    task: gene_network
    simulated: true
    reader: gene_network
    source: bngpu
    expression:
      genes: rows
      path:
        path: benchmark_data/syntern/YeastFull_d100_n100/nn100_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_maxExpr1_dataset.txt
        sha256: 2f03c6cf8ad14f3ad4f2d4522ad92ae83757c480c76d043dc4abf37b46a5d01f
    links:
      header: false
      drop: [column 2]
      path:
        path: benchmark_data/syntern/YeastFull_d100_n100/nn100_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_network.sif
        sha256: 2df5c0caa722bb08cc6eae1f27940023fabd7cf614461709aad1dfd52717227c
  syntren_yeast_300:
    task: gene_network
    simulated: true
    reader: gene_network
    source: bngpu
    expression:
      genes: rows
      path:
        path: benchmark_data/syntern/YeastFull_d300_n100/nn300_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_maxExpr1_dataset.txt
        sha256: bd2d67467c580d0d4ef0ad6771711900abc1e38eace4bdd197bd4488208ec971
    links:
      header: false
      drop: [column 2]
      path:
        path: benchmark_data/syntern/YeastFull_d300_n100/nn300_nbgr100_hop0.3_bionoise0.1_expnoise0.1_corrnoise0.1_neighAdd_network.sif
        sha256: 4d1d4f49395860d2bdec3c3fa4110e8551d5b7b9e267b206df43169d9d9d8328

  # SynTReN, 100 genes in 500 samples.
  syntren_sam_0:
    task: gene_network
    simulated: true
    reader: gene_network
    source: sam
    expression:
      path:
        path: syntren/100_probaComplexInter1/syntrenHop1_100_0_data.csv
        sha256: cdbb8d9f6fe2e199e20303691ed49707b6518d929deaed1ac666a0338e8a99a3
    links:
      path:
        path: syntren/100_probaComplexInter1/syntrenHop1_100_0_target.csv
        sha256: 5da907e6eab24afd815784e5726b98decf19c03ccc651c967ccd6fa4e3cca9d1
  syntren_sam_1:
    task: gene_network
    simulated: true
    reader: gene_network
    source: sam
    expression:
      path:
        path: syntren/100_probaComplexInter1/syntrenHop1_100_1_data.csv
        sha256: 4babfa97e69ea8224b3c9acbb6a01398f0a2a72a34de8b0ed86a1dcbe689088a
    links:
      path:
        path: syntren/100_probaComplexInter1/syntrenHop1_100_1_target.csv
        sha256: b2b9967a53983efd11f1149c1c9664bd895e75b9d362c18e8493108033c1e6e6
  syntren_sam_2:
    task: gene_network
    simulated: true
    reader: gene_network
    source: sam
    expression:
      path:
        path: syntren/100_probaComplexInter1/syntrenHop1_100_2_data.csv
        sha256: 0f39c8570a51cad40ae433b20e695ce64afa19bd565a30648542a322690e58d7
    links:
      path:
        path: syntren/100_probaComplexInter1/syntrenHop1_100_2_target.csv
        sha256: 0d0dcf13dab2c426f6b7e39dd6876685e90204620be1f6b523036a603f1caed2
