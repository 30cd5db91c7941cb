-- A burst of speed the way that the player is looking.
button("dash", { key = "KeyQ", pad = "B", label = "Dash" })

ability("dash", {
  tuning = { speed = 18, cooldown = 1.5 },
  state = { wait = 0 },
  shown = { "wait" },
  before_move = function(self, player, input, dt)
    self.wait = math.max(0, self.wait - dt)
    if input.pressed.dash and self.wait == 0 then
      player:push(player.aim_direction * self.speed)
      player:cue("dash")
      self.wait = self.cooldown
    end
  end,
})
