-- They run in this order, so a jump off a wall is not also a jump in the air.

button("dash", { key = "KeyQ", pad = "B", label = "Dash" })

ability("dash", {
  tuning = { speed = 16, cooldown = 2 },
  state = { wait = 0 },
  before_move = function(self, player, input, dt)
    self.wait = math.max(0, self.wait - dt)
    if input.pressed.dash and self.wait == 0 and not player.abilities.burden.flag then
      player:push(player.aim_direction * self.speed)
      player:cue("dash")
      self.wait = self.cooldown
    end
  end,
})

ability("wall_run", {
  tuning = { seconds = 1.5, min_speed = 4, gravity = 0.1, kick = 7 },
  state = { running = false, spent = 0, wall = vec(0, 0, 0) },
  before_move = function(self, player, input, dt)
    if not self.running then return end
    local v = player.velocity
    if input.pressed.jump then
      player.velocity = vec(v.x, self.kick, v.z) + self.wall * self.kick
      player:cue("wall_jump")
      input.pressed.jump = false
    else
      player.velocity = vec(v.x, math.max(v.y, -1), v.z) - self.wall -- a lean keeps them in touch
      player.gravity_scale = v.y > 0 and 1 or self.gravity
      self.spent = self.spent + dt
    end
  end,
  after_move = function(self, player, contacts)
    self.running = false
    if player.grounded then self.spent = 0 return end
    local v = player.velocity
    if self.spent >= self.seconds or vec(v.x, 0, v.z):length() < self.min_speed then return end
    for _, contact in ipairs(contacts) do
      if math.abs(contact.normal.y) < 0.2 then self.running, self.wall = true, contact.normal end
    end
  end,
})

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

button("slide", { key = "KeyZ", pad = "RS", label = "Slide (hold)" })

ability("slide", {
  tuning = { height = 1.1, boost = 5, seconds = 0.7, min_speed = 5, crouch_speed = 0.5 },
  state = { left = 0 },
  before_move = function(self, player, input, dt)
    if not input.held.slide then
      player.height, self.left = nil, 0 -- their usual height, once there is room
      return
    end
    player.height = self.height
    local v = player.velocity
    if input.pressed.slide and player.grounded and v:length() > self.min_speed then
      player:push(v:normalized() * self.boost)
      player:cue("slide")
      self.left = self.seconds
    end
    self.left = math.max(0, self.left - dt)
    player.speed_scale = self.crouch_speed + 1.5 * self.left / self.seconds
  end,
})
