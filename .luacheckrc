std = "lua54"
max_line_length = 120
self = false
globals = { "game" }
read_globals = { "ability", "button", "character", "json", "look", "records", "sound", "thing", "vec", "weapon" }
files["**/*_test.lua"].read_globals = { "emitted", "events", "expect", "join", "run", "run_until", "test" }
files["**/bot.lua"].globals = { "think" }
