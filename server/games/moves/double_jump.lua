-- More jumps in the air, which landing gives back.
ability("double_jump", {
  tuning = { speed = 7.5, jumps = 1 },
  state = { used = 0 },
  before_move = function(self, player, input)
    if player.grounded then
      self.used = 0
    elseif input.pressed.jump and self.used < self.jumps then
      local v = player.velocity
      player.velocity = vec(v.x, math.max(v.y, self.speed), v.z)
      player:cue("double_jump")
      self.used = self.used + 1
    end
  end,
})
