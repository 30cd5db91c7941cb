-- What a bot wants. It finds the way, aims and fires by itself.
function think(bot)
  local gem = bot:things("gem")[1]
  if gem then bot:go_to(gem) else bot:roam() end
  bot:fight(bot:enemy())
  if bot.straight > 12 then bot:press("dash") end
end
