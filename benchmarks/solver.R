# glassoFast on each connected block of abs(S) > R.
# Usage: Rscript solver.R FOLDER NODES. Reads covariance.bin and penalty.bin (doubles), writes the nonzero
# entries of the precision to precision.bin (row, column, value), and prints the seconds inside glassoFast.
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
nodes <- as.integer(arguments[2])
square <- function(name) matrix(readBin(file.path(folder, name), "double", nodes^2), nodes)
covariance <- square("covariance.bin")
penalty <- square("penalty.bin")
labels <- readBin(file.path(folder, "blocks.bin"), "integer", nodes)

seconds <- 0
output <- file(file.path(folder, "precision.bin"), "wb")
for (block in split(seq_len(nodes), labels)) {
  s <- covariance[block, block, drop = FALSE]
  r <- penalty[block, block, drop = FALSE]
  start <- Sys.time()
  precision <- if (length(block) == 1) 1 / (s + r) else glassoFast::glassoFast(s, r)$wi
  seconds <- seconds + as.numeric(Sys.time() - start, units = "secs")
  at <- which(precision != 0, arr.ind = TRUE)
  writeBin(as.double(rbind(block[at[, 1]] - 1, block[at[, 2]] - 1, precision[at])), output)
}
close(output)
cat(seconds)
