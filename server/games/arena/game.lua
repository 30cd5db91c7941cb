-- Weapons and things to copy. mode.lua drives the door and the lift, and lets players carry the flag.
weapon("rifle", { damage = 12, rate = 6, range = 200, clip = 30, reload_time = 1.5 })
weapon("shotgun", { damage = 8, rate = 1.2, range = 30, pellets = 10, spread = 5, clip = 6, switch_time = 0.3 })
weapon("rocket", {
  speed = 36, rate = 1, ammo = 5, max_ammo = 10,
  splash = { radius = 5, damage = 80, push = 18, self_damage = 0.25 },
})
weapon("grenade", {
  speed = 20, rate = 1, gravity = 20, bounces = 4, fuse = 2,
  splash = { radius = 6, damage = 70, push = 12 },
})
weapon("fists", { damage = 30, rate = 2, range = 2, radius = 0.5 })

local WEAPONS = { "rifle", "shotgun", "rocket", "grenade", "fists" }

button("reload", { key = "KeyR", pad = "X", label = "Reload" })
for number, name in ipairs(WEAPONS) do button(name, { key = "Digit" .. number }) end

ability("hands", {
  before_move = function(_, player, input)
    if input.pressed.reload then player:reload() end
    for _, name in ipairs(WEAPONS) do
      if input.pressed[name] then player:equip(name) end
    end
  end,
})

thing("medkit", {
  size = 0.6, respawn_time = 20,
  take = function(_, player)
    if player.health >= 100 then return false end
    player:heal(50)
    return true
  end,
})

thing("rockets", {
  size = 0.6, respawn_time = 10, state = { rounds = 3 },
  take = function(self, player) return player:give("rocket", self.rounds) end,
})

thing("flag", { size = 1, state = { team = 0 } })
thing("turret", { size = 1.5, solid = true, health = 300, respawn_time = 30 })
thing("barrel", { size = vec(0.8, 1.2, 0.8), solid = true, loose = true, health = 40, respawn_time = 15 })
thing("call", { size = 0.4 })
