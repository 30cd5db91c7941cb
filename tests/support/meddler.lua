-- A mode that does all that a mode can, at random, until the admin API says "calm".
local settings = game.settings

local function any(list) return list[math.random(math.max(#list, 1))] end
local function spread(metres) return (2 * math.random() - 1) * metres end
local function around(place, metres) return place + vec(spread(metres), math.random() * metres, spread(metres)) end

local SIZES = { { radius = 0.2, height = 0.8 }, { radius = 0.7, height = 3 }, {} }

local TO_PLAYERS = {
  function(player) player:push(vec(spread(20), spread(20), spread(20))) end,
  function(player) player:hurt(math.random() * 120, any(game.players())) end,
  function(player) player:respawn() end,
  function(player) player:teleport(any(game.level.spawns).position) end,
  function(player) player:tune({ body = any(SIZES) }) end,
  function(player) player:show("luck", math.random(1000)) end,
  function(player) game.send("news", player.name) end,
  function(player)
    player.frozen = true
    game.after(0.5, function() if player.present then player.frozen = false end end)
  end,
  function(player)
    local weapon = any(settings.weapons)
    player:give(weapon, 5)
    player:equip(weapon)
  end,
  function(player) game.spawn(any(settings.things), around(player.position, 6), spread(180)) end,
}

local TO_THINGS = {
  function(thing) thing:remove() end,
  function(thing) thing:throw(vec(spread(15), spread(15), spread(15))) end,
  function(thing) thing:hurt(50) end,
  function(thing) thing.present = not thing.present end,
  function(thing, player) thing:attach(player) end,
  function(thing, player) thing:move(around(player.position, 2)) end,
  function(thing, player) thing:fire(any(settings.weapons), player.position - thing.position + vec(0, 0.1, 0)) end,
}

local meddling = game.every(0.2, function()
  local player, thing, platform = any(game.players()), any(game.things()), any(settings.platforms)
  if player then any(TO_PLAYERS)(player) end
  if player and thing then any(TO_THINGS)(thing, player) end
  if platform and math.random(5) == 1 then game.platform(platform):move_to(math.random(), 0.3 + math.random() * 3) end
end)

game.on("admin", function() game.cancel(meddling) end)

-- Through failed writes and reloads, the record counts just the writes that were answered.
game.every(1, function()
  records.add("count", 1, function(count)
    if not count then return end
    assert(count == (game.carry.count or 0) + 1, "a record was lost, or counted twice")
    game.carry.count = count
  end)
end)
