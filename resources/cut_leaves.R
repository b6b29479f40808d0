# Cuts leaves.csv from modeldata 1.5.1. Run from the repository's root.
data(leaf_id_flavia, package = "modeldata")
species <- c(
  "anhui_barberry", "camphortree", "chinese_cinnamon", "chinese_toon",
  "japanese_cheesewood", "nanmu", "peach", "pubescent_bamboo",
  "sweet_osmanthus", "yew_plum_pine"
)
leaves <- as.data.frame(leaf_id_flavia[leaf_id_flavia$species %in% species, ])
measured <- setdiff(names(Filter(is.numeric, leaves)), "outlying_contour")
write.csv(leaves[c("species", measured)], "resources/leaves.csv",
  row.names = FALSE, quote = FALSE
)
