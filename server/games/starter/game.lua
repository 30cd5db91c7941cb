-- Moves, weapons and things. The server and every client run this, so all of it feels instant.
look { title = "Gem grab" }

button("dash", { key = "KeyQ", pad = "B", label = "Dash" })

ability("dash", {
  tuning = { speed = 18, cooldown = 1.5 },
  state = { wait = 0 },
  before_move = function(self, player, input, dt)
    self.wait = math.max(0, self.wait - dt)
    if input.pressed.dash and self.wait == 0 then
      player:push(player.aim_direction * self.speed)
      player:cue("dash")
      self.wait = self.cooldown
    end
  end,
})

weapon("blaster", { damage = 20, rate = 3, speed = 70 })

thing("gem", { label = "Gem", size = 0.8, respawn_time = 8, take = function() return true end })
