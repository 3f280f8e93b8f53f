# The published method on the paper's own libraries. Arguments: psi, expression, regulators, output folder.
suppressPackageStartupMessages({ library(impute); library(glasso); library(igraph) })
paths <- commandArgs(trailingOnly = TRUE)
table <- read.delim(paths[1], row.names = 1, check.names = FALSE)
host <- setNames(table$gene, rownames(table))
psi <- as.matrix(table[, -1])
regulators <- readLines(paths[3])
levels <- as.matrix(read.delim(paths[2], row.names = 1, check.names = FALSE))[regulators, colnames(psi)]

varying <- function(x) {
  x <- x[rowMeans(is.na(x)) <= 0.5, ]
  x[apply(x, 1, sd, na.rm = TRUE) > 0.2 * rowMeans(x, na.rm = TRUE), ]
}
psi <- varying(psi)
levels <- varying(levels)
psi <- impute.knn(psi, k = 10, maxp = nrow(psi))$data
correlation <- cor(t(rbind(levels, psi)))

redundant <- character()
for (events in Filter(function(x) length(x) > 1, split(rownames(psi), host[rownames(psi)]))) {
  cluster <- components(graph_from_adjacency_matrix(correlation[events, events] > 0.6, "undirected"))$membership
  for (members in split(events, cluster)) {
    outside <- abs(correlation[members, !colnames(correlation) %in% members, drop = FALSE])
    strength <- apply(outside, 1, function(row) sum(sort(row, decreasing = TRUE)[1:10]))
    redundant <- c(redundant, members[-which.max(strength)])
  }
}
nodes <- setdiff(rownames(correlation), redundant)
regulates <- nodes %in% regulators | host[nodes] %in% regulators
penalty <- ifelse(outer(regulates, regulates, "!="), 0.75, 0.85)
seconds <- system.time(fit <- glasso(correlation[nodes, nodes], penalty))[["elapsed"]]

linked <- fit$wi != 0 | t(fit$wi) != 0
dimnames(linked) <- list(nodes, nodes)
graph <- graph_from_adjacency_matrix(linked, "undirected", diag = FALSE)
graph <- delete_vertices(graph, degree(graph) == 0)
importance <- function(g) {
  rowMeans(cbind(rank(-closeness(g)), rank(-betweenness(g)), rank(-page_rank(g)$vector)))
}
module <- membership(cluster_fast_greedy(graph))
within <- unsplit(lapply(split(V(graph)$name, module), function(v) importance(induced_subgraph(graph, v))), module)
write.table(data.frame(node = V(graph)$name, module = c(module), rank = importance(graph), within),
            file.path(paths[4], "nodes.tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
write.table(as_edgelist(graph), file.path(paths[4], "edges.tsv"), sep = "\t", quote = FALSE,
            row.names = FALSE, col.names = FALSE)
writeLines(format(seconds), file.path(paths[4], "glasso_seconds"))
