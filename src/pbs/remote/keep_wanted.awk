# Copies PBS's records with only the attributes that match `wanted`. The input begins with the ids
# that were asked for, or the word "any", and a line "--".
#
# Old versions print the line feeds in a job's environment as they are, so that it can forge
# attributes and whole records. The server ends that list with PBS_O_HOST, so the lines up to there
# are held back, and are read after all only if it never comes.

function short_id(id) {
  sub(/[.@].*/, "", id)
  return id
}

function was_asked_for(id,    array) {
  array = id
  sub(/\[[0-9]+\]$/, "[]", array)
  return ("any" in asked) || (id in asked) || (array in asked)
}

function copy(line,    words) {
  split(line, words, " ")
  if (line ~ /^(Job Id|Resv ID): /) {
    in_any_record = 1
    in_record = was_asked_for(short_id(words[3]))
    in_value = 0
    split("", told)
    if (in_record) print line
  } else if (line ~ /^\t/) {
    if (in_value) print line
  } else if (in_any_record) {
    in_value = in_record && words[2] == "=" && words[1] ~ wanted && !told[words[1]]++
    if (in_value) print line
  } else if (line != "" && !has_complained++) {
    print "text that is no record"
  }
}

function copy_held_lines(    i) {
  for (i = 0; i < held; i++) copy(held_lines[i])
  held = 0
}

BEGIN { held = 0 }

!has_ids {
  if ($0 == "--") has_ids = 1
  else asked[short_id($1)] = 1
  next
}

$1 == "Variable_List" && $2 == "=" {
  copy_held_lines()
  in_value = 0
  in_environment = $0 !~ /PBS_O_HOST=/
  next
}

in_environment && /PBS_O_HOST=/ {
  in_environment = 0
  held = 0
  next
}

in_environment {
  held_lines[held++] = $0
  next
}

{ copy($0) }

END { copy_held_lines() }
