-- The rules, which only the server runs: the first to ten points wins.
local POINTS_TO_WIN = 10

local function add_point(player)
  player.score = player.score + 1
  if player.score < POINTS_TO_WIN then return end
  game.show("banner", player.name .. " wins")
  game.after(4, function() game.show("banner", nil) end)
  game.emit("won", { id = player.id, name = player.name })
  for _, each in ipairs(game.players()) do each.score = 0 end
end

game.tune { health = { kill_score = 0 } }

game.on("take", add_point)

game.on("death", function(player, killer)
  if killer and killer ~= player then add_point(killer) end
end)
