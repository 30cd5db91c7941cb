-- One in five defends, and the rest go for the flag, each by a lane of its own.
local FLAGS = { "red flag", "blue flag" }

local function best_weapon(bot, enemy)
  if enemy and enemy.distance < 2.5 then return "baton" end
  local has_room = not enemy or enemy.distance > 6
  return has_room and (bot:rounds("launcher") or 0) > 0 and "launcher" or "rifle"
end

local function defend(bot, ours, enemy)
  if enemy and (bot.position - ours.home):length() < 25 then return end -- it stands and fights
  if not bot.data.post or bot.time > bot.data.until_time then
    bot.data.post = vec(math.random(-12, 12), ours.home.y, 0.88 * ours.home.z)
    bot.data.until_time = bot.time + math.random(4, 8)
  end
  bot:go_to(bot.data.post)
  bot:look_at(vec(0, 5, 0))
end

local function attack(bot, ours, theirs)
  local is_in_own_half = bot.position.z / ours.home.z > 0.25
  local lane = vec(bot.number % 5 * 10 - 25, 1, 0)
  bot:go_to(is_in_own_half and theirs.state.home and lane or theirs) -- or its carrier, as an escort
end

function think(bot)
  local ours, theirs = bot:thing(FLAGS[bot.team]), bot:thing(FLAGS[3 - bot.team])
  local is_defender = bot.number % 5 == 0
  local medkit = bot.health < 50 and bot:things("medkit")[1]
  local enemy = bot:enemy()
  if enemy and enemy.distance > (is_defender and 35 or 16) then enemy = nil end

  bot:fight(enemy)
  if bot.weapon ~= best_weapon(bot, enemy) then bot:press("swap") end
  if bot.straight > 14 then bot:press("dash") end

  if not (ours and theirs and ours.present) then
    bot:roam()
  elseif theirs.carrier == bot.id then
    bot:go_to(ours.carrier and ours.home or ours)
  elseif medkit and medkit.distance < 20 then
    bot:go_to(medkit)
  elseif not ours.state.home and (is_defender or ours.distance < 25) then
    bot:go_to(ours)
  elseif is_defender then
    defend(bot, ours, enemy)
  else
    attack(bot, ours, theirs)
  end
end
