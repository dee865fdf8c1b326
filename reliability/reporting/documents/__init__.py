"""Results as files: pages, Word documents, workbooks and figures."""
