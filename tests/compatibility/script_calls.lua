-- Emits those of the names in its settings that a script can reach.
game.on("join", function(player)
  local owners, calls = { game = game, json = json, records = records, player = player }, {}
  for _, name in ipairs(game.settings.names) do
    local owner, member = name:match("(%a+).(.+)")
    local ran, found = pcall(function()
      if owner == "on" then return game.on(member, nil) or true end
      return owners[owner][member] ~= nil
    end)
    if ran and found then calls[#calls + 1] = name end
  end
  game.emit("found", { calls = calls })
end)
