"""How a notebook hands its tables and figures to the runner."""

# A notebook writes no files, so that it runs alike under any tool and on any machine. It displays its tables, as
# {name: {"columns": [...], "data": [...]}}, and other forms of an output, as {suffix: Base64}, under these media types.
TABLES_MEDIA_TYPE = "application/vnd.webclust.tables+json"
FILES_MEDIA_TYPE = "application/vnd.webclust.files+json"
FIGURE_NAME_KEY = "webclust_figure"  # in an output's metadata: the name of its files
# Set in the kernels that the runner starts, to the folder that the report will be in, or to nothing.
REPORT_FOLDER_VARIABLE = "WEBCLUST_REPORT_FOLDER"
