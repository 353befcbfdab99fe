# Networks with several node types, social networks, and places. docs/networks.md gives the keys.
sources:
  libpysal: {package: libpysal, version: 4.14.1, sha256: c2a7b2ea16978ed4c32c0898c0b352ddefd9ae3ea70adbab6fbeb3f21af63963}
  heco: {repo: liun-online/HeCo, commit: 20e8ca2042838877b2c815279920218b6bbea1db}
  magnn: {repo: cynricfu/MAGNN, commit: b8557f58ae04a7fe3e7a9fde64ea87c81b331efe}
  can: {repo: mengzaiqiao/CAN, commit: c833a8f046359d0b0222f772a69f5c0ea9f11b2e}
  sinanet: {repo: smileyan448/Sinanet, commit: 9e3c469e6e41c862f0850cd52ffecc1c214e9ac6}

datasets:
  sim_social: {task: node_classification, reader: social}
  sim_rna_classes: {task: node_classification, reader: communities, n_nodes: 400, n_communities: 4}

  georgia:  # the share of each county's people who have a degree; X and Y are in metres
    task: regression
    source: libpysal
    path: libpysal/examples/georgia/GData_utm.csv
    targets: [PctBach]
    drop: [AreaKey, ID]

  # Classes of nodes
  acm:
    task: node_classification
    reader: heco
    source: heco
    target: paper
    labels:
      path: data/acm/labels.npy
      sha256: 019284b3e6a58fc8ebd432fb99aaaf183ad41dbf56b8ca7af0b56dca9dd844b5
    features:
      path: data/acm/p_feat.npz
      sha256: 9e1019dfceaaabb19ee5b5f09de3147ffbaa818b43c3fc3f92bdfaf4ed5f02f4
    links:
      author:
        path: data/acm/pa.txt
        sha256: e67385fc13c3b3b624d81de7eb6e4245d9aeafa063c5466c6fab0f151bcb84d6
      subject:
        path: data/acm/ps.txt
        sha256: 3da7615ef5567c5f7f1ab9ec770c4b4b8b6a54790baa1cda3d4499329dfc22d5
    splits:
      - - path: data/acm/train_20.npy
          sha256: 6bf4c1cef638f3ffe1826091b9be7fbff23a4935dfbde03c24b492d264d67684
        - path: data/acm/test_20.npy
          sha256: eb90e38c882009c6439d749d160d39ed64f8813e9f672c02be54993914934afa
      - - path: data/acm/train_40.npy
          sha256: 98239282e69e9775a9b13bc54598cc780eca31dcaeb81963efbbd4c6c3e51435
        - path: data/acm/test_40.npy
          sha256: f73d7e23459dd654a7567ee8bf123849f400096f8fac558dc37033d3fdc11aa6
      - - path: data/acm/train_60.npy
          sha256: 5b86f56415b84d1faa8c8f864cd37272589ec4ffff1b0ca347d4c39ee38dcc02
        - path: data/acm/test_60.npy
          sha256: 5181ccdeacc54b88ed53681ba9f2c789cc6d67a499f40a68ac6827a96932b976
  aminer:
    task: node_classification
    reader: heco
    source: heco
    target: paper
    labels:
      path: data/aminer/labels.npy
      sha256: 51a0500d6f74ee8745fc2d0f85c38dcdba064878980b890d5a347f29d68b531d
    links:
      author:
        path: data/aminer/pa.txt
        sha256: 6e644c162db67840a414483890fe052fafa4deb4a3c5fa5a31e9bf7d87236885
      reference:
        path: data/aminer/pr.txt
        sha256: 04238431ee02107b88883b689c9920d77a5a718aca39b85cf7aa77f77aad1e5f
    splits:
      - - path: data/aminer/train_20.npy
          sha256: 609d9d70352f3a3db56a6c3e0ea97a2a5b8d943494b284fc61e747e00cc3c04e
        - path: data/aminer/test_20.npy
          sha256: 78a07809ebe756e471ad076b09847fbc87baf2813afab5d5a7888f1d7fa5edbd
      - - path: data/aminer/train_40.npy
          sha256: 8c96436b60a5b43cbda238a8c3bea7ace6d43e17652f3d8d81bf4effcfe15e36
        - path: data/aminer/test_40.npy
          sha256: 6317d3a093fccec5c5daa3c4dd196c2281c9735d0d8204d38069bb5588415d79
      - - path: data/aminer/train_60.npy
          sha256: 99a1d9510d177e6f68b68c7ffc4e69d7cb6118c53e8d343ac48ef4eeb2ae6ed5
        - path: data/aminer/test_60.npy
          sha256: 0849876c17c16b23b64d7a7bf044ab7ae1012f5d18832583bd854af5d9dd5705
  imdb:
    task: node_classification
    reader: network
    source: magnn
    predict: movie.genres
    classes: [Action, Comedy, Drama]
    match_case: true
    nodes:
      director:
      actor:
      movie:
        ends: {director_name: director, actor_1_name: actor, actor_2_name: actor, actor_3_name: actor}
        keywords: {genres: "|", plot_keywords: "|"}
        drop: [movie_title]
        distinct: [movie_imdb_link]
        path:
          path: data/raw/IMDB/movie_metadata.csv
          sha256: 74e4a9af314eea255147a6d48a5678ad7d0be3cb8ba3fdb819ef6edddb36e2ca

  # Social networks with content and links, but no places
  blogcatalog:
    task: multiclass
    reader: word_network
    source: can
    words:
      path: data/BlogCatalog.node
      sha256: b81db650c06dbb7b16e14ee32112eee0d3b076fc93706e3443462e52d7a32119
    edges:
      path: data/BlogCatalog.edge
      sha256: 536a2e3c32b7e737225defeb4de6228a2ca6cb19217d4244d001647463e22f37
    labels:
      path: data/BlogCatalog.label
      sha256: 855d6de56c5780ac3325faf8ea68cbfebbfca97a78ca2e980d83dc2c4c18f2b2
  flickr:
    task: multiclass
    reader: word_network
    source: can
    words:
      path: data/Flickr.node
      sha256: cec4c14932c78b05588bd27036485d0a4d60dec164297d3690c508e54c998bf3
    edges:
      path: data/Flickr.edge
      sha256: b351ab3275724a117f037d7db3adbd328b2723ee9a55e932ccfd31daa8def13e
    labels:
      path: data/Flickr.label
      sha256: db014f764dce98ddf4e0c669d3db5c084d22d35e70453ccdbe5ff8f00976463e
  sinanet:
    task: multiclass
    reader: sinanet
    source: sinanet
    topics:
      path: content.txt
      sha256: c99dc6d0ebee1e23f6cf0096be6da6c6e6f050201f8c3dbd555415c1cc4bea68
    edges:
      path: edge.txt
      sha256: 8eee9d249c28cf40314430441d2829f15d49137c9593e2caf1425f27b508c4c5
    classes:
      path: clusters.txt
      sha256: eafa4d13f89146ba61ff13ff040bd7102c1460967d89785307363b8884568c56
