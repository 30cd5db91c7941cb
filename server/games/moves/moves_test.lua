-- Run these with: grapnel-sim test moves
local YARD = { level = "yard.json" }

local function arrive()
  return join({ ping = 150, jitter = 30, loss = 5 })
end

test("a dash shows at once, and others hear it", function()
  local ann, bob = arrive(), arrive()
  ann:press("dash")
  run(0.04)
  expect(ann.client.velocity.z, -17.5, 1)
  expect(ann.server.velocity.z, 0)
  run(0.5)
  assert(bob:sees(ann).abilities.dash.wait > 1)
  expect(#ann:events("cue", "dash"), 1)
  expect(#bob:events("cue", "dash"), 1)
  expect(ann.mismatches, 0)
end, YARD)

test("there is one jump in the air", function()
  local ann = arrive()
  for _ = 1, 3 do
    ann:press("jump")
    run(0.35)
  end
  run_until(function() return ann.server.grounded end)
  expect(#events("cue", "double_jump"), 1)
  expect(ann.mismatches, 0)
end, YARD)

test("a wall-run outlasts a jump", function()
  local ann = arrive()
  ann:teleport(vec(9, 1, 40))
  ann:move(0.3, 1)
  run(0.6)
  ann:press("jump")
  run(1.3)
  assert(ann.client.abilities.wall_run.running and not ann.client.grounded)
  ann:press("jump")
  run(0.04)
  assert(ann.client.velocity.x < -5)
  run(1)
  expect(#events("cue", "double_jump"), 0)
  expect(ann.mismatches, 0)
end, YARD)

test("a slide goes under the beam", function()
  local ann = arrive()
  ann:teleport(vec(-20, 1, 8))
  ann:move(0, 1)
  run(0.6)
  ann:hold("crouch")
  run(0.04)
  expect(ann.client.height, 1)
  run_until(function() return ann.client.position.z < -2 end, 2)
  ann:release("crouch")
  run(0.5)
  expect(ann.server.height, 1.8)
  expect(ann.mismatches, 0)
end, YARD)

test("a jetpack lifts until its fuel is gone", function()
  local ann = arrive()
  ann:hold("jetpack")
  expect(run_until(function() return ann.client.abilities.jetpack.fuel == 0 end), 2, 0.1)
  expect(ann.client.position.y, 0.9 + (32 - 20) * 2 ^ 2 / 2, 1)
  expect(ann.mismatches, 0)
end, YARD)

test("mashing every button is predicted", function()
  local bots = {}
  for i = 1, 4 do bots[i] = join({ ping = 150, jitter = 30, loss = 5, bot = "mash" }) end
  run(60)
  for _, bot in ipairs(bots) do expect(bot.mismatches, 0) end
end, YARD)
