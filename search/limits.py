"""Limits on requests. Those on files are in search/parsers/limits.py."""

QUESTION_CHARS = 2_000
SESSION_CHARS = 64
SOURCE_CHARS = 500
TITLE_CHARS = 500
URL_CHARS = 2_000
DOCUMENTS_PER_REQUEST = 1_000
COLLECTIONS_NAMED = 100  # in one question
SOURCES_PER_FILTER = 200
PASSAGES_LISTED = 100
SUBQUERIES = 10
NOTE_CHARS = 500  # a flag's reason, or an instruction
ANSWER_CHARS = 5_000  # of a written answer, or of the words chosen as one
SOURCES_PER_ANSWER = 10
WORDINGS_PER_ANSWER = 100
ANSWERS_PER_IMPORT = 2_000
WORDINGS_PER_IMPORT = 5_000
IMPORT_MB = 10
LANGUAGE_CHARS = 40
EDITS_PER_REQUEST = 100
EDITS_PER_RUN = 300
QUESTIONS_PER_MINUTE = 12_000  # for one account: more than one script can ask without pause
ANONYMOUS_QUESTIONS_PER_MINUTE = 60  # for one address
