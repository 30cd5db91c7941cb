-- King of the hill: whoever is alone on the hill scores a point a second.
local POINTS_TO_WIN = 20

local hill
for _, volume in ipairs(game.level.volumes) do
  if volume.name == "hill" then hill = volume end
end
assert(hill, "this level has no trigger named hill")

game.show("goal", hill.position)
game.tune { health = { kill_score = 0 } }

game.on("trigger", function(player, volume) if volume == hill then player.data.on_hill = true end end)
game.on("trigger_exit", function(player, volume) if volume == hill then player.data.on_hill = false end end)

local function crown(winner)
  game.show("banner", winner.name .. " wins")
  game.after(4, function() game.show("banner", nil) end)
  game.emit("crowned", { id = winner.id, name = winner.name })
  records.add("wins/" .. winner.id, 1, function(wins) winner:show("wins", wins) end)
  for _, player in ipairs(game.players()) do
    player.score = 0
    player:respawn()
  end
end

game.every(1, function()
  local holders = {}
  for _, player in ipairs(game.players()) do
    if player.data.on_hill then holders[#holders + 1] = player end
  end
  local king = #holders == 1 and holders[1]
  game.show("king", king and king.name or #holders > 1 and "contested" or "nobody")
  if not king then return end
  king.score = king.score + 1
  if king.score >= POINTS_TO_WIN then crown(king) end
end)
