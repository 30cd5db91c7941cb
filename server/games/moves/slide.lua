-- Hold to crouch. At a run it begins with a slide.
button("crouch", { key = "KeyZ", pad = "RS", label = "Crouch, or slide (hold)" })

ability("slide", {
  tuning = { height = 1, boost = 5, seconds = 0.7, min_speed = 5, crouch_speed = 0.5 },
  state = { left = 0 },
  before_move = function(self, player, input, dt)
    if not input.held.crouch then
      player.height, self.left = nil, 0 -- their usual height, once there is room
      return
    end
    player.height = self.height
    local v = player.velocity
    if input.pressed.crouch and player.grounded and v:length() > self.min_speed then
      player:push(v:normalized() * self.boost)
      player:cue("slide")
      self.left = self.seconds
    end
    self.left = math.max(0, self.left - dt)
    player.speed_scale = self.crouch_speed + 1.5 * self.left / self.seconds
  end,
})
