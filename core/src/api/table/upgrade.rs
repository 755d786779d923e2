table! {}
