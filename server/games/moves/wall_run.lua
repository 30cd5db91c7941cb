-- Run along a wall for a while, and jump off it.
ability("wall_run", {
  tuning = { seconds = 1.5, min_speed = 4, gravity = 0.1, kick = 7 },
  state = { running = false, spent = 0, wall = vec(0, 0, 0) },
  shown = { "running" },
  before_move = function(self, player, input, dt)
    if not self.running then return end
    local v = player.velocity
    if input.pressed.jump then
      player.velocity = vec(v.x, self.kick, v.z) + self.wall * self.kick
      player:cue("wall_jump")
      input.pressed.jump = false -- or it would be a double jump too
    else
      player.velocity = vec(v.x, math.max(v.y, -1), v.z) - self.wall -- a lean keeps them in touch
      player.gravity_scale = v.y > 0 and 1 or self.gravity
      self.spent = self.spent + dt
    end
  end,
  after_move = function(self, player, contacts)
    self.running = false
    if player.grounded then self.spent = 0 return end
    for _, contact in ipairs(contacts) do
      local normal, v = contact.normal, player.velocity
      if math.abs(normal.y) < 0.2 and self.spent < self.seconds and vec(v.x, 0, v.z):length() > self.min_speed then
        self.running, self.wall = true, normal
      end
    end
  end,
})
