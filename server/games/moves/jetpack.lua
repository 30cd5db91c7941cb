-- Hold to rise while there is fuel, which comes back on the ground.
button("jetpack", { key = "KeyT", pad = "LS", label = "Jetpack (hold)" })

ability("jetpack", {
  tuning = { thrust = 32, seconds = 2, refill = 0.5 },
  state = { fuel = 1, burning = false },
  shown = { "burning" },
  before_move = function(self, player, input, dt)
    self.burning = input.held.jetpack and self.fuel > 0
    if self.burning then
      if input.pressed.jetpack then player:cue("jetpack") end
      player:push(vec(0, self.thrust * dt, 0))
      self.fuel = math.max(0, self.fuel - dt / self.seconds)
    elseif player.grounded then
      self.fuel = math.min(1, self.fuel + self.refill * dt)
    end
  end,
})
