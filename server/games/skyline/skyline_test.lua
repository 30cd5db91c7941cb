-- Run these with: grapnel-sim test skyline
local RED_HOME, BLUE_HOME = vec(0, 11, 60), vec(0, 11, -60)
local BESIDE = vec(3, 0, 0)

local function arrive(name)
  return join({ name = name, ping = 120, jitter = 20 })
end

local function await_round(tester)
  run_until(function() return tester:finds("red flag").present end, 30)
end

local function walk_to(tester, point)
  tester:teleport(point + BESIDE)
  tester:aim_at(point)
  tester:move(0, 1)
  run(0.5)
  tester:move(0, 0)
  run(0.5)
end

test("the flag slows its carrier at once, with no correction", function()
  local ann = arrive("ann")
  await_round(ann)
  walk_to(ann, BLUE_HOME)
  expect(ann:finds("blue flag").carrier, ann.id)
  ann:move(0, -1)
  run(0.4)
  expect(ann.client.velocity:length(), 8 * 0.8, 0.01)
  expect(ann.corrections, 0)
  ann:teleport(RED_HOME + BESIDE * 1.2) -- which drops it
  expect(ann:finds("blue flag").carrier, nil)
end)

test("a dropped flag is returned by a touch, or after a while", function()
  local ann, bob = arrive("ann"), arrive("bob")
  await_round(ann)
  for _, is_rescued in ipairs { true, false } do
    walk_to(ann, BLUE_HOME)
    ann:set("health", 1)
    ann:arm("launcher", 1)
    ann:aim(0, -90)
    ann:press("fire")
    run(2)
    local flag = bob:finds("blue flag")
    assert(not flag.carrier and not flag.state.home)
    if is_rescued then walk_to(bob, flag.position) else run(20) end
    assert(bob:finds("blue flag").state.home)
    expect(bob.client.score, 2)
    run_until(function() return ann.server.health > 0 end)
  end
end)

test("a heavy is slow and sturdy, and has rockets", function()
  local ann = arrive("ann")
  ann:press(2)
  run(1)
  expect(ann.server.health, 160)
  ann:press("swap")
  ann:move(1, 0)
  run(0.3)
  expect(ann.client.weapon, "launcher")
  expect(ann.client.velocity:length(), 6.5, 0.01)
end)

test("the door opens, and the lift rises", function()
  local ann = arrive("ann")
  ann:teleport(vec(0, 11, 51))
  run(1)
  expect(ann:finds("red door").position.x, 3.8, 0.01)
  ann:teleport(vec(9, 1.1, 45.45))
  run(3)
  expect(ann.server.position.y, 11, 0.05)
  expect(ann.corrections, 0)
end)

test("a bot that is left alone wins the round, and is paid for it", function()
  join({ name = "ann" })
  join({ name = "bob" })
  local runner = join({ name = "runner", bot = "play", ping = 120 })
  run_until(function() return #emitted("round_ended") == 1 end, 240)
  local result = emitted("round_ended")[1].data
  expect(result.winner, "red")
  expect(result.players[1].name, "runner")
  run(1)
  expect(runner:shown("xp"), 3 * 50 + 20 + 50, 100) -- and any kills
end)

test("ten bots fight for the flags, and their clients are corrected only by each other", function()
  local bots = {}
  for i = 1, 10 do bots[i] = join({ bot = "play", ping = 120 }) end
  run(150)
  local corrections = 0
  for _, bot in ipairs(bots) do
    corrections = corrections + bot.corrections
    expect(bot.mismatched_field, nil)
  end
  assert(corrections < 0.005 * 10 * 150 * 60)
  assert(#events("died") > 20 and #bots[1]:events("message", "taken") > 0)
end)

test("the server's bots make way for people, and the teams stay even", function()
  local people = {}
  for i = 1, 10 do
    people[i] = arrive("person " .. i)
  end
  local reds = 0
  for _, person in ipairs(people) do reds = reds + (person.server.team == 1 and 1 or 0) end
  expect(reds, 5)
end, { fill = 10 })
