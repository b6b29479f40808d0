# Written by generate.py from kotilo.study.Study.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  ArchiveSettings:
    additionalProperties: false
    description: What the Darwin Core archive says of the data set. Nothing has a
      default.
    properties:
      title:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: The data set's title.
      abstract:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: What was sampled, where, when and how.
      creator:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: The person who made the data set, as "Given Family". They are
          its contact too.
      organization:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: Their institute.
      email:
        anyOf:
        - pattern: ^[^@\s]+@[^@\s]+$
          type: string
        - type: 'null'
        default: null
        description: The contact's address.
      license:
        anyOf:
        - enum:
          - CC0
          - CC-BY
          - CC-BY-NC
          type: string
        - type: 'null'
        default: null
        description: One of the three that OBIS recommends.
      citation:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: How the data set is to be cited.
      id:
        anyOf:
        - pattern: ^[\w.:/-]+$
          type: string
        - type: 'null'
        default: null
        description: A short name that begins every identifier, so that no other data
          set has them.
    title: ArchiveSettings
    type: object
  Contestant:
    additionalProperties: false
    description: A method on a variable set.
    properties:
      method:
        description: One of the study's methods, or a built-in one.
        type:
        - string
        - number
      variables:
        default: all
        description: The variable set.
        type:
        - string
        - number
    required:
    - method
    title: Contestant
    type: object
  DataSettings:
    additionalProperties: false
    description: The specimens, and what their columns and labels mean.
    properties:
      sheet:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The workbook's sheet or the R file's data frame, by name or number,
          or `all` to put them one under another.
      encoding:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The encoding of a text file, such as utf-8, cp1252 or utf-16.
      separator:
        anyOf:
        - anyOf:
          - maxLength: 1
            minLength: 1
            type:
            - string
            - number
          - type: 'null'
        - pattern: ^([cC][oO][mM][mM][aA]|[sS][eE][mM][iI][cC][oO][lL][oO][nN]|[tT][aA][bB]|\\[tT]|[sS][pP][aA][cC][eE]|[bB][aA][rR])$
          type: string
        default: null
        description: 'What stands between cells: comma, semicolon, tab, space or any
          one character.'
      decimal:
        anyOf:
        - anyOf:
          - enum:
            - .
            - ','
            type: string
          - type: 'null'
        - pattern: ^([pP][oO][iI][nN][tT]|[dD][oO][tT]|[cC][oO][mM][mM][aA])$
          type: string
        default: null
        description: The decimal mark, `.` or `,`.
      header_row:
        anyOf:
        - maximum: 1000
          minimum: 0
          type: integer
        - type: 'null'
        default: null
        description: The row that names the columns, counted from 1. With 0 there
          is none, and the columns are called V1, V2 and so on.
      missing:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Further words or numbers that stand for a missing measurement,
          such as -999.
      undetected:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Further words that stand for too little to detect, such as ND,
          and are read as 0.
      path:
        default: ''
        description: The table of specimens, or a folder of tables or of photos. A
          survey may leave it out.
        type:
        - string
        - number
      label:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The column that names each specimen's class. Photos need none.
      group:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The column that names each specimen's site, sample or animal.
      label_part:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: 'The part of each name in `label` that is the class. A part is
          a run of letters or of digits: of `alba_lake2_07.jpg`, 1 is `alba`, 2..3
          is `lake2` and -1 is `07`. Anything else is a regular expression, whose
          first group is taken if it has one.'
      group_part:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The same for `group`, which may then name the same column as
          `label`.
      long:
        anyOf:
        - type: boolean
        - items:
            type:
            - string
            - number
          type: array
        - type: 'null'
        default: null
        description: For a table with a row per measurement, its columns of names
          and of values, as in `[trait, value]`. `false` keeps every row apart.
      landmarks:
        anyOf:
        - type: boolean
        - items:
            type:
            - string
            - number
          type: array
        - type: 'null'
        default: null
        description: The columns of landmarks to align, in the order x, y, x, y, or
          the first and the last of them. By default, columns such as x1 and y1 that
          show a common shape; `true` takes those in any case, and `false` aligns
          nothing.
      guess_group:
        default: true
        description: Whether to guess a group if none is named, and keep repeated
          measurements together.
        type: boolean
      id:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The column that identifies specimens in the results.
      features:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Use only these columns as features.
      include:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Columns to use although they look like codes or positions, or
          are in doubt.
      exclude:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Columns that are never features, nor a guessed group.
      categorical:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Columns to use as categories, whether they hold text or numeric
          codes.
      merge:
        anyOf:
        - additionalProperties:
            items:
              type:
              - string
              - number
            type: array
          type: object
        - anyOf:
          - additionalProperties:
              anyOf:
              - items:
                  type:
                  - string
                  - number
                type: array
              - type:
                - string
                - number
              - type: 'null'
            type: object
          - type: 'null'
        description: 'Classes to join, as the new name and its members: `Baetis: [larva,
          adult]`.'
      leave_out:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - anyOf:
          - type:
            - string
            - number
          - type: 'null'
        default: []
        description: Classes whose rows are set aside, such as debris.
      unlabelled:
        anyOf:
        - anyOf:
          - items:
              type:
              - string
              - number
            type: array
          - type: 'null'
        - type:
          - string
          - number
        default: null
        description: Words that stand for no label. By default NA, N/A, NaN, NULL
          and ?, except that NA is a class among two-letter codes.
      validated_only:
        default: true
        description: Whether an EcoTaxa label counts only if it is `validated`.
        type: boolean
      letter_case:
        default: auto
        description: Whether labels that differ only in letter case are the `same`
          class or `different` ones.
        enum:
        - auto
        - same
        - different
        type: string
      keep_copies_together:
        default: true
        description: Whether copied rows stay on one side of every split.
        type: boolean
      smallest_class:
        default: 4
        description: Classes with fewer specimens are named and set aside.
        maximum: 1000000
        minimum: 2
        type: integer
      metadata:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: For photos, a table with a column of file names, and others such
          as site.
      views:
        anyOf:
        - type: boolean
        - const: folder
          type: string
        - minimum: 2
          type: integer
        - items:
            type:
            - string
            - number
          type: array
        default: true
        description: Which photos are views of one animal. `true` finds them from
          their names. A list names the views, as in `[top, side]`; `folder` takes
          each folder's photos, and a number takes so many photos in a row.
    title: DataSettings
    type: object
  DoubtSettings:
    additionalProperties: false
    description: Specimens whose label is doubtful, as the best method nearly always
      errs.
    properties:
      wrong_share:
        default: 0.9
        description: List a specimen that is wrong in at least this share of its test
          splits.
        maximum: 1
        minimum: 0.5
        type: number
    title: DoubtSettings
    type: object
  DuelSettings:
    additionalProperties: false
    description: Two models compared on more splits. A bare name means that method
      on `all`.
    properties:
      first:
        anyOf:
        - $ref: '#/$defs/Contestant'
        - type:
          - string
          - number
        description: The first model.
      second:
        anyOf:
        - $ref: '#/$defs/Contestant'
        - type:
          - string
          - number
        description: The second model.
      repeats:
        default: 1000
        description: The number of splits, of which the comparison's are the first.
        maximum: 100000
        minimum: 2
        type: integer
    required:
    - first
    - second
    title: DuelSettings
    type: object
  ExploreSettings:
    additionalProperties: false
    description: 'A look at the data: summaries, scatter plots, correlations and the
      network.'
    properties:
      pairs:
        default: []
        description: Pairs of variables to plot. By default the four that best part
          the classes.
        items:
          maxItems: 2
          minItems: 2
          prefixItems:
          - type:
            - string
            - number
          - type:
            - string
            - number
          type: array
        maxItems: 12
        type: array
      matrix:
        default: []
        description: The variables of the scatter matrix. By default the first four
          of the pairs.
        items:
          type:
          - string
          - number
        maxItems: 6
        type: array
    title: ExploreSettings
    type: object
  LearningSettings:
    additionalProperties: false
    description: 'Learning curves of the model''s method: would more specimens help?'
    properties:
      repeats:
        anyOf:
        - maximum: 1000
          minimum: 3
          type: integer
        - type: 'null'
        default: null
        description: How many curves to average. By default 10, and fewer for a large
          table.
    title: LearningSettings
    type: object
  Look:
    additionalProperties: false
    description: An object that lies beside the specimens, by what stays when it is
      moved.
    properties:
      form:
        description: Its shape. A disc or a rectangle is also known at other sizes.
        enum:
        - disc
        - rectangle
        - other
        type: string
      area:
        description: In pixels.
        minimum: 1
        type: integer
      elongation:
        description: Its length divided by its width.
        minimum: 1
        type: number
      colour:
        description: Its mean red, green and blue.
        maxItems: 3
        minItems: 3
        prefixItems:
        - maximum: 255
          minimum: 0
          type: integer
        - maximum: 255
          minimum: 0
          type: integer
        - maximum: 255
          minimum: 0
          type: integer
        type: array
    required:
    - form
    - area
    - elongation
    - colour
    title: Look
    type: object
  MethodEntry:
    additionalProperties: true
    description: One method to compare. Its other keys are the method's own settings,
      and one that is given a list or a range (1..14) is tuned inside each training
      set.
    properties:
      method:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: A method's name, or the import path of a scikit-learn classifier.
          By default the entry's own name.
      variables:
        anyOf:
        - anyOf:
          - items:
              type:
              - string
              - number
            type: array
          - type:
            - string
            - number
          minItems: 1
        - type: 'null'
        default: null
        description: The variable sets to run it on. By default all of the study's,
          but `learned` and `combined` only for `lda`, `logit` and `svm`.
    title: MethodEntry
    type: object
  ModelSettings:
    additionalProperties: false
    description: The model that names new specimens.
    properties:
      method:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: One of the study's methods. By default the best ranked.
      variables:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: One of the study's variable sets. By default the best ranked.
      accuracy:
        default: 0.95
        description: The share of right names wanted among the specimens that the
          model does not doubt.
        maximum: 0.999
        minimum: 0.5
        type: number
      folds:
        anyOf:
        - maximum: 100
          minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: Folds of the cross-validation behind its error, calibration and
          review threshold. By default 10, and fewer for a very large table.
      repeats:
        anyOf:
        - maximum: 100
          minimum: 1
          type: integer
        - type: 'null'
        default: null
        description: Repeats of that cross-validation. By default 3, and fewer for
          a large table.
    title: ModelSettings
    type: object
  NeighbourSettings:
    additionalProperties: false
    description: One query and its nearest neighbours, on raw and on standardized
      scales.
    properties:
      query:
        additionalProperties:
          type: number
        default: {}
        description: Two variables and the query's values. By default the middle of
          a pair that parts the classes well.
        maxProperties: 2
        type: object
      k:
        default: 10
        description: How many neighbours to show.
        maximum: 30
        minimum: 1
        type: integer
    title: NeighbourSettings
    type: object
  PhotoSettings:
    additionalProperties: false
    description: How specimens are found in photos. A model stores these for new photos.
    properties:
      finding:
        default: auto
        description: '`plain` takes what stands out from a plain background, and `network`
          finds specimens on any. A model may also store `offline`, if the network
          could not be had, or `legacy`, the plain way of older models.'
        enum:
        - auto
        - plain
        - network
        - offline
        - legacy
        type: string
      threshold:
        anyOf:
        - enum:
          - background
          - imagej
          type: string
        - maximum: 255
          minimum: 0
          type: integer
        default: background
        description: '`background` takes what differs from the photo''s own background.
          `imagej` is ImageJ''s Default threshold, and a grey level from 0 to 255
          takes that level and all darker (or brighter) ones.'
      polarity:
        default: auto
        description: '`either` takes what is darker, paler or of another colour than
          the background. `dark` and `bright` go by brightness alone. `auto` is `either`
          with the `background` threshold, and otherwise `dark` or `bright`.'
        enum:
        - auto
        - either
        - dark
        - bright
        type: string
      specimens:
        default: auto
        description: Measure the `largest` object of each photo, or `every` specimen
          in it.
        enum:
        - auto
        - largest
        - every
        type: string
      pixels_per_mm:
        anyOf:
        - maximum: 1000000
          minimum: 0.001
          type: number
        - type: 'null'
        default: null
        description: The scale of all photos, to measure in millimetres rather than
          pixels.
      scale_bar_mm:
        anyOf:
        - maximum: 10000
          minimum: 1.0e-06
          type: number
        - type: 'null'
        default: null
        description: The length of the scale bar in every photo, to take each photo's
          scale from.
      card_mm:
        anyOf:
        - maximum: 10000
          minimum: 1.0e-06
          type: number
        - type: 'null'
        default: null
        description: The longer side of the card or ruler in every photo, likewise.
      coin_mm:
        anyOf:
        - maximum: 10000
          minimum: 1.0e-06
          type: number
        - type: 'null'
        default: null
        description: The diameter of the coin in every photo, likewise.
      tick_mm:
        anyOf:
        - const: auto
          type: string
        - maximum: 10000
          minimum: 1.0e-06
          type: number
        - type: 'null'
        default: auto
        description: The distance between the finest lines of the graph paper or ruler
          in every photo, likewise. `auto` is 1 if most photos show such lines, and
          `null` looks for none.
      common_scale:
        anyOf:
        - const: auto
          type: string
        - type: boolean
        default: auto
        description: Whether sizes can be compared between photos, and so used for
          classifying.
      margin:
        anyOf:
        - maximum: 100000
          minimum: 0
          type: integer
        - maxItems: 4
          minItems: 4
          prefixItems:
          - maximum: 100000
            minimum: 0
            type: integer
          - maximum: 100000
            minimum: 0
            type: integer
          - maximum: 100000
            minimum: 0
            type: integer
          - maximum: 100000
            minimum: 0
            type: integer
          type: array
        default: 0
        description: 'Pixels to leave out along the edges: one number, or [top, right,
          bottom, left].'
      min_area:
        default: 20
        description: An object of fewer pixels is dust.
        maximum: 1000000000
        minimum: 1
        type: integer
      min_share:
        default: 0.02
        description: An object below this share of the largest one's area is dust
          too, except with the `imagej` threshold.
        maximum: 1
        minimum: 0
        type: number
      min_contrast:
        default: 8
        description: The least difference in grey levels between a specimen and its
          background.
        maximum: 254
        minimum: 1
        type: integer
      remove_shadows:
        default: true
        description: Cut soft shadows from dark specimens, with the `background` threshold.
        type: boolean
      skip_scale_bar:
        default: true
        description: Leave out a straight, even bar along an edge, and its lettering.
        type: boolean
      skip_references:
        default: true
        description: Leave out a colour card, label, ruler or coin, except with the
          `imagej` threshold.
        type: boolean
      recurring:
        anyOf:
        - const: auto
          type: string
        - items:
            $ref: '#/$defs/Look'
          type: array
        default: auto
        description: Objects to leave out because they look the same in most photos.
          `[]` looks for none.
      removed:
        default: []
        description: 'Filled in by kotilo: the kinds of object that a person removed
          from trays.'
        items:
          $ref: '#/$defs/Look'
        type: array
      taught:
        default: false
        description: 'Filled in by kotilo: whether mended outlines changed `min_area`,
          `min_share` or `removed`.'
        type: boolean
      specimen_map:
        anyOf:
        - pattern: ^[A-Za-z0-9+/]{2054}==$
          type: string
        - type: 'null'
        default: null
        description: 'Filled in by kotilo: what the network has learned about finding
          these specimens.'
      bit_depth:
        anyOf:
        - const: auto
          type: string
        - maximum: 16
          minimum: 8
          type: integer
        default: auto
        description: The bits that the camera fills in 16-bit files, often 12.
      colour_profiles:
        anyOf:
        - const: auto
          type: string
        - type: boolean
        default: auto
        description: Whether to convert colours to sRGB. `auto` does so, except with
          the `imagej` threshold.
      max_megapixels:
        default: 120
        description: A larger photo is named and left out.
        exclusiveMinimum: 0
        maximum: 1000
        type: number
      learned:
        default: true
        description: Whether to add the features of a pretrained network.
        type: boolean
      weights:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: A folder with that network's model.safetensors, to use instead
          of a download.
    title: PhotoSettings
    type: object
  ReportSettings:
    additionalProperties: false
    description: How the results are shown. Changing these refits nothing.
    properties:
      title:
        anyOf:
        - maxLength: 200
          minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The heading of the report.
      language:
        default: en
        description: 'The language of the reports: `en` for English, or `fi` for machine-translated
          Finnish.'
        type:
        - string
        - number
      decimal_mark:
        default: .
        description: '`.` or `,` in the report, figures and typeset tables. Unless
          it is given, it is the language''s.'
        enum:
        - .
        - ','
        type: string
      italic_classes:
        default: false
        description: Set class names in italics, as scientific names are.
        type: boolean
      svg:
        default: false
        description: Write each figure as SVG too.
        type: boolean
      dpi:
        default: 200
        description: Dots per inch of the PNG figures, and of large point clouds in
          the others.
        maximum: 600
        minimum: 72
        type: integer
    title: ReportSettings
    type: object
  SplitSettings:
    additionalProperties: false
    description: The train/test splits that every method shares.
    properties:
      protocol:
        default: random
        description: Compare the methods on `random` splits, by repeated `k_fold`
          cross-validation, or by `leave_one_out`. Sweeps, subsets and the duel always
          take random splits.
        enum:
        - random
        - k_fold
        - leave_one_out
        type: string
      repeats:
        anyOf:
        - maximum: 100000
          minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: How many splits to draw. By default 100, and fewer for a large
          table. With `k_fold`, how often to repeat all the folds; by default as many
          fits in all.
      folds:
        default: 10
        description: The number of folds of `k_fold`.
        maximum: 100
        minimum: 2
        type: integer
      test_share:
        default: 0.5
        description: The share of the rows that each random split tests on.
        maximum: 0.99
        minimum: 0.01
        type: number
      seed:
        default: 1
        description: Decides every random draw of the study.
        minimum: 0
        type: integer
      stratify:
        default: true
        description: Give both sides of a split the same mix of classes.
        type: boolean
      block:
        anyOf:
        - minimum: 1
          type: integer
        - type: 'null'
        default: null
        description: Splits per job. It never changes a result.
    title: SplitSettings
    type: object
  StandardizeSettings:
    additionalProperties: false
    description: How numbers are put on one scale, always from training rows alone.
    properties:
      enabled:
        default: true
        description: Give each feature mean 0 and SD 1. Missing values are filled
          either way.
        type: boolean
      yeo_johnson:
        default: true
        description: Also even out skewed features, such as sizes, with a Yeo-Johnson
          transform.
        type: boolean
    title: StandardizeSettings
    type: object
  SubsetSettings:
    additionalProperties: false
    description: The error on random sets of variables, against their size.
    properties:
      method:
        default: logit
        description: One of the study's methods, or a built-in one.
        type:
        - string
        - number
      count:
        default: 200
        description: How many sets to draw.
        maximum: 100000
        minimum: 3
        type: integer
      repeats:
        anyOf:
        - maximum: 100000
          minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: How many of the splits to use. By default at most 20.
    title: SubsetSettings
    type: object
  SurveySettings:
    additionalProperties: false
    description: Batches of new specimens, which every run names and counts.
    properties:
      batches:
        anyOf:
        - items:
            type:
            - string
            - number
          minItems: 1
          type: array
        - type:
          - string
          - number
        description: A pattern such as `incoming/*`, or a list of them, from the study's
          folder.
      sample:
        anyOf:
        - items:
            type:
            - string
            - number
          type: array
        - type:
          - string
          - number
        default: []
        description: The column of each specimen's sample, or several, such as lake
          and date. By default the first column of `samples`, or the photos' subfolders.
      samples:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: 'A table with a row per sample: its fraction, volume, date and
          so on.'
      fraction:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The column of the share of each sample that was measured.
      volume:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: The column of the volume or area that each sample was taken from.
      taxa:
        anyOf:
        - minLength: 1
          type:
          - string
          - number
        - type: 'null'
        default: null
        description: A table with a column `class`, and a column for each rank, such
          as genus.
      scale:
        anyOf:
        - type:
          - string
          - number
        - additionalProperties:
            type:
            - string
            - number
          type: object
        - type: 'null'
        default: null
        description: The size of a pixel, such as `10.6 µm`, or one for each batch
          by its name. For measurements that already have a unit, that unit, such
          as `mm`.
      dates:
        anyOf:
        - enum:
          - day first
          - month first
          type: string
        - type: 'null'
        default: null
        description: Whether a date such as 3/6/2025 has the `day first` or the `month
          first`.
      archive:
        $ref: '#/$defs/ArchiveSettings'
        default:
          title: null
          abstract: null
          creator: null
          organization: null
          email: null
          license: null
          citation: null
          id: null
      budget:
        anyOf:
        - anyOf:
          - minimum: 0
            type: number
          - type: 'null'
        - type:
          - string
          - number
        default: null
        description: The most specimens of a batch that you are asked to look at,
          such as 200 or 20%.
      seed:
        default: 1
        description: The random seed of the choice of specimens to look at.
        minimum: 0
        type: integer
      retrain:
        default: true
        description: Whether a run trains the model on new names. With `false` they
          reach only the counts.
        type: boolean
    required:
    - batches
    title: SurveySettings
    type: object
  SweepSettings:
    additionalProperties: false
    description: The error at each value of one setting. A sweep describes, and is
      not ranked.
    properties:
      method:
        description: One of the study's methods, or a built-in one.
        type:
        - string
        - number
      setting:
        description: The setting to vary.
        type:
        - string
        - number
      values:
        anyOf:
        - items: {}
          type: array
        - pattern: ^(\d+) *(?:\.\.|:) *(\d+)$
          type: string
        description: 'Its values: a list, or a range such as 1..14.'
        maxItems: 1000
        minItems: 2
      variables:
        default: all
        description: The variable set.
        type:
        - string
        - number
      repeats:
        anyOf:
        - maximum: 100000
          minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: How many of the splits to use. By default as many as the comparison.
    required:
    - method
    - setting
    - values
    title: SweepSettings
    type: object
  TuningSettings:
    additionalProperties: false
    description: Cross-validation inside a training set, for tuning and for judging.
    properties:
      folds:
        anyOf:
        - maximum: 100
          minimum: 2
          type: integer
        - type: 'null'
        default: null
        description: The number of folds. By default 5, and 3 for a large table.
    title: TuningSettings
    type: object
  VariableEntry:
    additionalProperties: true
    description: 'One variable set: `all`, a list of columns, or a selection, whose
      own settings are the entry''s other keys. Photos also have `learned` and `combined`.'
    properties:
      columns:
        anyOf:
        - anyOf:
          - items:
              type:
              - string
              - number
            type: array
          - type:
            - string
            - number
          minItems: 1
        - type: 'null'
        default: null
        description: The columns to use, or for a selection to choose among. A bare
          list means the same.
      selection:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: The selection to run inside each training set. By default the
          entry's name.
      runs:
        default: 1
        description: How often to run the selection, each time with other folds.
        maximum: 100
        minimum: 1
        type: integer
      judge:
        anyOf:
        - type:
          - string
          - number
        - type: 'null'
        default: null
        description: Of several runs, keep the set on which this method errs least,
          by cross-validation inside the training set.
      on_all_rows:
        default: false
        description: Select once on all rows, or declare that `columns` were chosen
          so. The figures are then marked optimistic, and never ranked.
        type: boolean
    title: VariableEntry
    type: object
additionalProperties: false
description: What to compare on which specimens, and what to make of the results.
properties:
  format:
    default: 1
    description: The version of this file's format.
    minimum: 1
    type: integer
  out:
    default: results
    description: The results folder, from where the command is typed.
    minLength: 1
    type:
    - string
    - number
  data:
    anyOf:
    - $ref: '#/$defs/DataSettings'
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      sheet: null
      encoding: null
      separator: null
      decimal: null
      header_row: null
      missing: []
      undetected: []
      path: ''
      label: null
      group: null
      label_part: null
      group_part: null
      long: null
      landmarks: null
      guess_group: true
      id: null
      features: []
      include: []
      exclude: []
      categorical: []
      merge: {}
      leave_out: []
      unlabelled: null
      validated_only: true
      letter_case: auto
      keep_copies_together: true
      smallest_class: 4
      metadata: null
      views: true
  survey:
    anyOf:
    - $ref: '#/$defs/SurveySettings'
    - type: 'null'
    default: null
  photos:
    anyOf:
    - $ref: '#/$defs/PhotoSettings'
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      finding: auto
      threshold: background
      polarity: auto
      specimens: auto
      pixels_per_mm: null
      scale_bar_mm: null
      card_mm: null
      coin_mm: null
      tick_mm: auto
      common_scale: auto
      margin: 0
      min_area: 20
      min_share: 0.02
      min_contrast: 8
      remove_shadows: true
      skip_scale_bar: true
      skip_references: true
      recurring: auto
      removed: []
      taught: false
      specimen_map: null
      bit_depth: auto
      colour_profiles: auto
      max_megapixels: 120.0
      learned: true
      weights: null
  corrections:
    anyOf:
    - items:
        type:
        - string
        - number
      type: array
    - anyOf:
      - type:
        - string
        - number
      - type: 'null'
    description: Reviewed predictions files to learn from too, as with `--add`.
  rank_by:
    default: error
    description: 'The measure that ranks and tunes the methods: `error`, `balanced_error`,
      `macro_f1` or `log_loss`.'
    enum:
    - error
    - balanced_error
    - macro_f1
    - log_loss
    type: string
  splits:
    anyOf:
    - $ref: '#/$defs/SplitSettings'
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      protocol: random
      repeats: null
      folds: 10
      test_share: 0.5
      seed: 1
      stratify: true
      block: null
  standardize:
    anyOf:
    - $ref: '#/$defs/StandardizeSettings'
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      enabled: true
      yeo_johnson: true
  methods:
    anyOf:
    - additionalProperties:
        $ref: '#/$defs/MethodEntry'
      minProperties: 1
      type: object
    - anyOf:
      - additionalProperties:
          anyOf:
          - $ref: '#/$defs/MethodEntry'
          - $ref: '#/$defs/VariableEntry'
          - items:
              type:
              - string
              - number
            type: array
          - type: 'null'
        minProperties: 1
        type: object
      - items:
          anyOf:
          - type:
            - string
            - number
          - additionalProperties:
              anyOf:
              - $ref: '#/$defs/MethodEntry'
              - $ref: '#/$defs/VariableEntry'
              - items:
                  type:
                  - string
                  - number
                type: array
              - type: 'null'
            minProperties: 1
            type: object
        minItems: 1
        type: array
      - type:
        - string
        - number
  variables:
    anyOf:
    - additionalProperties:
        $ref: '#/$defs/VariableEntry'
      minProperties: 1
      type: object
    - anyOf:
      - additionalProperties:
          anyOf:
          - $ref: '#/$defs/MethodEntry'
          - $ref: '#/$defs/VariableEntry'
          - items:
              type:
              - string
              - number
            type: array
          - type: 'null'
        minProperties: 1
        type: object
      - items:
          anyOf:
          - type:
            - string
            - number
          - additionalProperties:
              anyOf:
              - $ref: '#/$defs/MethodEntry'
              - $ref: '#/$defs/VariableEntry'
              - items:
                  type:
                  - string
                  - number
                type: array
              - type: 'null'
            minProperties: 1
            type: object
        minItems: 1
        type: array
      - type:
        - string
        - number
  tuning:
    anyOf:
    - $ref: '#/$defs/TuningSettings'
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      folds: null
  explore:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/ExploreSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default: false
  neighbours:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/NeighbourSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default: false
  sweeps:
    anyOf:
    - additionalProperties:
        $ref: '#/$defs/SweepSettings'
      type: object
    - anyOf:
      - const: false
        type: boolean
      - maxItems: 0
        minItems: 0
        type: array
      - type: 'null'
  subsets:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/SubsetSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default: false
  duel:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/DuelSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default: false
  learning_curve:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/LearningSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default: false
  doubtful:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/DoubtSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      wrong_share: 0.9
  model:
    anyOf:
    - anyOf:
      - $ref: '#/$defs/ModelSettings'
      - const: false
        type: boolean
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      method: null
      variables: null
      accuracy: 0.95
      folds: null
      repeats: null
  importance:
    default: true
    description: Whether to find which variables matter to the model, by shuffling
      them.
    type: boolean
  discriminants:
    default: true
    description: Whether to add the discriminant functions, their plot and a PCA plot.
    type: boolean
  report:
    anyOf:
    - $ref: '#/$defs/ReportSettings'
    - anyOf:
      - const: true
        type: boolean
      - type: 'null'
    default:
      title: null
      language: en
      decimal_mark: .
      italic_classes: false
      svg: false
      dpi: 200
title: Study
type: object
