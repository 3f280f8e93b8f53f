# The paper's graph analysis in igraph. Usage: Rscript graph.R nodes.txt edges.tsv result.tsv
# Prints the seconds that the analysis took, and the modularity.
suppressMessages(library(igraph))
paths <- commandArgs(trailingOnly = TRUE)
graph <- graph_from_data_frame(read.delim(paths[2]), directed = FALSE, vertices = data.frame(readLines(paths[1])))

measure <- function(graph) {
  table <- data.frame(closeness = closeness(graph), betweenness = betweenness(graph), pagerank = page_rank(graph)$vector)
  cbind(table, rank = Reduce(`+`, lapply(table, function(values) rank(-signif(values, 9)))) / 3)
}

seconds <- system.time({
  module <- as.integer(membership(cluster_fast_greedy(graph)))
  result <- cbind(node = V(graph)$name, module, measure(graph), module_rank = 1)
  for (members in split(seq_along(module), module)) {
    result$module_rank[members] <- measure(induced_subgraph(graph, members))$rank
  }
})[["elapsed"]]
write.table(result, paths[3], sep = "\t", quote = FALSE, row.names = FALSE)
cat(seconds, format(modularity(graph, module), digits = 15), "\n")
