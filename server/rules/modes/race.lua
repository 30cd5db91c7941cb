-- Race: everyone starts together, and passes the level's checkpoints in order.
--
-- Settings, in seconds: countdown (5), time_limit (300), grace after the winner (30), results (6).

local settings = game.settings
local COUNTDOWN, TIME_LIMIT = settings.countdown or 5, settings.time_limit or 300
local GRACE, RESULTS = settings.grace or 30, settings.results or 6
local RESULTS_SHOWN = 10

local course = {}
for _, volume in ipairs(game.level.volumes) do
  if volume.checkpoint then course[volume.checkpoint] = volume end
end
assert(#course > 0, "a race needs a level with checkpoints, and " .. game.level.name .. " has none")

-- Each is followed by a racer's key.
local TIMES, NAMES = "race/" .. game.level.name .. "/", "race_name/" .. game.level.name .. "/"

-- A guest's id is new on each visit, so guests share one record.
local function key_of(player)
  return player.id:find("^guest%-") and "guest" or player.id
end

local function show_best(player, best)
  if best and key_of(player) == player.id then player:show("best", ("%.2f s"):format(best)) end
end

local phase, timer, finishers -- the phase is "countdown", "racing" or "results"; none before the first player
local countdown, pass

game.tune { health = { kill_score = 0 }, gun = { damage = 0 }, boomerang = { damage = 0 }, bomb = { damage = 0 },
            aircraft = { gun = { damage = 0 } } }

local function enter(new_phase, seconds, next_step)
  phase = new_phase
  game.cancel(timer)
  timer = game.after(seconds, next_step)
  game.show("time", { countdown = seconds })
end

local function show_record()
  records.list(TIMES, "lowest", 1, function(best)
    if not (best and best[1]) then return end
    records.get(NAMES .. best[1].key:sub(#TIMES + 1), function(name)
      game.show("record", ("%.2f s, %s"):format(best[1].value, name or "unknown"))
    end)
  end)
end

local function show_progress(player)
  local passed = player.data.passed
  player:show("checkpoint", ("%d / %d"):format(passed, #course))
  player:show("goal", course[passed + 1] and course[passed + 1].position)
end

-- The spawn nearest the first checkpoint. Players pass through each other, so all start on the same spot.
local function starting_place()
  local gate, nearest, least = course[1].position, nil, math.huge
  for _, spawn in ipairs(game.level.spawns) do
    local at = spawn.position
    local distance = (at.x - gate.x) ^ 2 + (at.y - gate.y) ^ 2 + (at.z - gate.z) ^ 2
    if distance < least then nearest, least = at, distance end
  end
  return nearest, math.deg(math.atan(nearest.x - gate.x, nearest.z - gate.z))
end

local START, START_YAW = starting_place()

local function line_up(player)
  player.data.passed, player.data.started, player.data.safe = 0, nil, START
  player.frozen = true
  player:teleport(START, START_YAW)
  player:show("banner", nil)
  player:show("lap", nil)
  show_progress(player)
end

local function release(player)
  player.frozen = false
  player.data.started = game.now()
  player:show("lap", { stopwatch = 0 })
  if player.data.in_first then pass(player) end -- the start may lie inside the first checkpoint
end

local function show_results(list)
  for place = 1, RESULTS_SHOWN do
    local result = list[place]
    game.show("result" .. place, result and ("%s, %.2f s"):format(result.name, result.time))
  end
end

local function results()
  enter("results", RESULTS, countdown)
  for _, player in ipairs(game.players()) do
    player:show("banner", nil)
    player:show("goal", nil)
    if player.data.started then player:show("lap", "did not finish") end
    player.data.started = nil
  end
  show_results(finishers)
  game.show("banner", finishers[1] and finishers[1].name .. " wins" or "Nobody finished")
  game.emit("race_ended", { finishers = #finishers, winner = finishers[1] })
end

local function race()
  enter("racing", TIME_LIMIT, results)
  game.show("banner", nil)
  for _, player in ipairs(game.players()) do release(player) end
end

function countdown()
  finishers = {}
  show_results(finishers)
  enter("countdown", COUNTDOWN, race)
  game.show("banner", "Get ready")
  for _, player in ipairs(game.players()) do line_up(player) end
end

local function end_if_all_are_home()
  if phase ~= "racing" then return end
  for _, player in ipairs(game.players()) do
    if player.data.started then return end
  end
  results()
end

local function save_time(player, time, place)
  local key = key_of(player)
  records.min(TIMES .. key, time, function(best, problem)
    if problem then
      player:say("Your time could not be saved.")
      error("a time was not saved: " .. problem)
    end
    if best == time then records.set(NAMES .. key, player.name) end
    show_best(player, best)
    if place == 1 then show_record() end
  end)
end

local function finish(player)
  local time = math.floor((game.now() - player.data.started) * 1000 + 0.5) / 1000
  local place = #finishers + 1
  local result = { player_id = player.id, name = player.name, time = time, place = place, bot = player.bot or nil }
  player.data.started = nil
  player.score = player.score + math.max(4 - place, 1)
  player:show("lap", ("%.2f s"):format(time))
  player:show("banner", ("Place %d in %.2f s"):format(place, time))
  game.emit("race_finished", result)
  finishers[place] = result
  if not player.bot then save_time(player, time, place) end
  if place == 1 then enter("racing", GRACE, results) end
  end_if_all_are_home()
end

function pass(player)
  local data = player.data
  data.passed, data.safe = data.passed + 1, player.position
  show_progress(player)
  if data.passed == #course then finish(player) end
end

game.on("join", function(player)
  records.get(TIMES .. key_of(player), function(best) show_best(player, best) end)
  if not phase then return countdown() end
  line_up(player)
  if phase == "racing" then release(player) end -- on a clock of their own
end)

game.on("leave", end_if_all_are_home)

game.on("trigger", function(player, volume)
  local data = player.data
  if volume == course[1] then data.in_first = true end
  if phase == "racing" and data.started and volume.checkpoint == data.passed + 1 then pass(player) end
end)

game.on("trigger_exit", function(player, volume)
  if volume == course[1] then player.data.in_first = false end
end)

-- A fall costs only the way back to the last checkpoint.
game.on("spawn", function(player) player:teleport(player.data.safe) end)

show_record()
