local TURRET_RANGE = 15

game.on("damage", function(_, _, damage, _, part)
  if part == "head" then return 2 * damage end
end)

-- The door is open for as long as anyone is in the doorway.
local in_doorway = 0

local function count(change)
  return function(_, volume)
    if volume.name ~= "doorway" then return end
    in_doorway = in_doorway + change
    game.platform("door"):move_to(in_doorway > 0 and 1 or 0, 0.5)
  end
end

game.on("trigger", count(1))
game.on("trigger_exit", count(-1))

game.on("touch", function(player, thing)
  if thing.kind == "call" then
    game.platform(thing.properties.platform):move_to(thing.properties.share, 3)
  elseif thing.kind == "flag" then
    thing:attach(player)
  end
end)

game.on("destroy", function(thing, attacker)
  if attacker and thing.kind == "turret" then attacker.score = attacker.score + 1 end
end)

game.every(1, function()
  for _, turret in ipairs(game.things("turret")) do
    for _, player in ipairs(game.players()) do
      local way = player.position - turret.position
      if player.health > 0 and way:length() < TURRET_RANGE then
        turret:fire("rifle", way)
        break
      end
    end
  end
end)
