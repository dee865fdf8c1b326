"""Files and frames, in any layout, to checked `Ratings`. Start at `table.Table.load`.

arguments, source, frames, files/   the user's data, as a DataFrame
loading, layouts/                   as one table, long or wide
roles, labels, screening/           which column is which
cells/, scores/, predictors/        what those columns hold
design/                             who rated whom, and when
table, outcomes                     all of that together, for one score or many
ratings, origin                     the result, and the user's cell behind each rating
"""
