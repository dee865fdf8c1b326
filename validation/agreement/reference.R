# Writes reference.json: irr's and psych's values for seeded random tables with ties.
#   Rscript validation/agreement/reference.R
suppressMessages({library(irr); library(psych); library(jsonlite)})
set.seed(6)

one_case <- function(n, k, grades) {
  repeat {
    latent <- rnorm(n) + matrix(rnorm(n * k, sd = runif(1, 0.4, 1.5)), n)
    x <- matrix(as.integer(cut(latent, quantile(latent, 0:grades / grades), include.lowest = TRUE)), n)
    # irr spaces the grades in use evenly, so the first two raters must use them all.
    if (length(unique(c(x[, 1:2]))) == grades) break
  }
  gaps <- x
  gaps[sample(n * k, (n * k) %/% 5)] <- NA
  pair <- x[, 1:2]
  cohen <- function(weight) with(kappa2(pair, weight), c(value, statistic))
  levels <- c("nominal", "ordinal", "interval", "ratio")
  items <- suppressWarnings(suppressMessages(psych::alpha(as.data.frame(x), warnings = FALSE)))
  list(
    table = x, gaps = gaps,
    cohen = list(none = cohen("unweighted"), linear = cohen("equal"), quadratic = cohen("squared")),
    cohen_se = sqrt(suppressWarnings(cohen.kappa(pair))$var.kappa),
    fleiss = with(kappam.fleiss(x), c(value, statistic)),
    krippendorff = sapply(levels, \(l) kripp.alpha(t(gaps), l)$value, simplify = FALSE),
    # Without a gap irr omits the weight 1 / (raters - 1); an empty subject makes it apply that.
    krippendorff_complete = kripp.alpha(cbind(t(x), NA), "nominal")$value,
    kendall_w = with(kendall(x, correct = TRUE), c(value, statistic, p.value)),
    spearman = cor(pair, method = "spearman")[1, 2],
    kendall = cor(pair, method = "kendall")[1, 2],
    alpha = c(items$total$raw_alpha, items$total$std.alpha),
    alpha_if_deleted = items$alpha.drop$raw_alpha,
    item_rest = items$item.stats$r.drop
  )
}

cases <- Map(one_case, c(12, 20, 30, 45, 60, 25, 40, 15), c(3, 4, 5, 3, 4, 6, 3, 5), c(3, 4, 5, 2, 7, 3, 6, 4))
lines <- sapply(cases, toJSON, digits = 12, auto_unbox = TRUE, na = "null")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "validation/agreement/reference.json")
