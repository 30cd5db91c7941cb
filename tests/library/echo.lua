game.show("goal", { 1, 2, 3 })
game.on("message", function(player, name, text) player:send(name, text) end)
game.on("press", function(player, button) player:show("pressed", button) end)
