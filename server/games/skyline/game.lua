-- Skyline: capture the flag on the rooftops, five against five. Every client runs this file too.
look {
  title = "Skyline",
  sky = { top = "#27306e", horizon = "#f2a48c", ground = "#5c4a86", light = 1.35 },
  fog = { distance = 520 },
  sun = { color = "#ffc98f", yaw = 65, pitch = 33, light = 1.25 },
  teams = { { name = "Red", color = "#ff4f5e" }, { name = "Blue", color = "#2fb8ff" } },
}

character("scout", "art/scout.glb")
character("heavy", "art/heavy.glb")

for _, cue in ipairs { "dash", "double_jump", "wall_jump", "slide" } do sound(cue, "art/whoosh.wav") end
for _, news in ipairs { "taken", "returned", "captured" } do sound(news, "art/" .. news .. ".wav") end

require("moves")

-- Weapons. A life starts with the first in hand.

weapon("rifle", {
  label = "Rifle", model = "art/rifle.glb", sound = "art/rifle.wav",
  damage = 22, rate = 2.5, range = 150, clip = 10, reload_time = 1.5,
})

weapon("launcher", {
  label = "Rockets", model = "art/launcher.glb", shot_model = "art/rocket.glb", sound = "art/launcher.wav",
  given = false, ammo = 4, max_ammo = 12, speed = 36, rate = 1,
  splash = { radius = 5, damage = 80, push = 18, self_damage = 0.25 },
})

weapon("baton", { label = "Baton", model = "art/baton.glb", damage = 45, rate = 2, range = 2.2, radius = 0.5 })

local NEXT_WEAPON = { rifle = "launcher", launcher = "baton", baton = "rifle" }

button("swap", { key = "KeyE", pad = "Y", label = "Next weapon" })
button("reload", { key = "KeyR", pad = "X", label = "Reload" })

ability("hands", {
  before_move = function(_, player, input)
    if input.pressed.reload then player:reload() end
    if input.pressed.swap and not player:equip(NEXT_WEAPON[player.weapon]) then player:equip("baton") end
  end,
})

-- Pickups

thing("medkit", {
  model = "art/medkit.glb", size = 0.8, respawn_time = 20,
  take = function(_, player) return player:heal(60) end,
})

thing("rockets", {
  model = "art/rockets.glb", size = 0.8, respawn_time = 15,
  take = function(_, player) return player:give("launcher", 4) end,
})

-- The flag. What it does to its carrier is decided here, so that it is predicted. mode.lua moves it, and keeps score.

ability("burden", {
  tuning = { speed = 0.8 },
  state = { flag = false },
  before_move = function(self, player)
    if self.flag then player.speed_scale = self.speed end
  end,
})

thing("flag", {
  label = "Flag", model = "art/flag.glb", size = 1.2, scale = 1,
  state = { team = 0, home = true },
  take = function(self, player)
    local burden = player.abilities.burden
    if self.team ~= player.team then
      burden.flag = true
      return true
    end
    if self.home and burden.flag then
      burden.flag = false
      player:cue("capture")
    end
    return not self.home
  end,
})
