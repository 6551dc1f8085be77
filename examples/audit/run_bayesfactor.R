# Write BayesFactor's log Bayes factors for a file of cases: Rscript run_bayesfactor.R cases.csv bayesfactor.csv
suppressMessages(library(BayesFactor))
files <- commandArgs(trailingOnly = TRUE)

cases <- read.csv(files[1], comment.char = "#", colClasses = "character")[c("t", "n1", "n2", "r")]
log_bf <- function(t, n1, n2, r) {
  tryCatch(ttest.tstat(t, n1, ifelse(is.na(n2), 0, n2), rscale = r)$bf, error = function(e) NA_real_)
}
cases$log_bf <- sprintf("%.17g", do.call(mapply, c(log_bf, lapply(cases, as.numeric))))
write.csv(cases, files[2], row.names = FALSE, quote = FALSE)
