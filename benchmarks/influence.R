# Times kohonen's map. Arguments: a table of numbers, then mode and passes for each run.
# Prints the seconds and the mean squared distance from a row to its cell's centre.
library(kohonen)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.matrix(read.table(arguments[1]))
runs <- matrix(arguments[-1], nrow = 2)
for (run in seq_len(ncol(runs))) {
  set.seed(1)
  seconds <- system.time(
    map <- som(rows, somgrid(9, 8), mode = runs[1, run], rlen = as.integer(runs[2, run]))
  )[["elapsed"]]
  cat(seconds, mean(rowSums((rows - map$codes[[1]][map$unit.classif, ])^2)), "\n")
}
