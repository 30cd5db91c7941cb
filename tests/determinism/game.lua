-- All that stock Lua would do differently from machine to machine, steering the players so that it shows.
local WEIGHTS = { north = 0.3, south = 0.7, east = 1.1, west = 1.9, [4] = 2.3, [0.5] = 2.9 }

ability("drift", {
  state = { phase = 0, sum = 0, heading = vec(1, 0, 0) },
  before_move = function(self, player, input, dt)
    self.phase = (self.phase + dt * (1 + math.random())) % 1000
    local x = self.phase + player.position.x
    local terms = {
      sin = math.sin(x), cos = math.cos(x * 3), tan = math.atan(math.tan(x)), power = (1 + x % 2) ^ 1.7,
      angle = math.atan(player.velocity.z, x) + math.asin(x % 1) + math.acos(x % 1),
      decay = math.exp(-(x % 5)) + math.log(2 + x % 9) + math.log(3 + x % 4, 10),
    }
    terms.cos = nil
    terms.cos = tonumber(("%.9f"):format(math.cos(x)))
    local sum, list = 0, {}
    for _, set in ipairs({ terms, WEIGHTS }) do
      for _, value in pairs(set) do sum = sum * 0.7 + value end
    end
    for i = 1, input.pressed.jump and 150 or 3 do list[i] = { rank = i * 7 % 5, id = i } end
    table.sort(list, function(a, b) return a.rank < b.rank end)
    self.sum = sum + list[2].id
    self.heading = (self.heading + vec(terms.sin, 0, terms.cos):cross(vec(0, 1, 0))):normalized()
    player:push(self.heading * (dt * self.sum % 0.1))
    player.gravity_scale = 1 + terms.sin / 4
    player.height = 1.4 + terms.cos / 2
  end,
  after_move = function(self, player, contacts)
    for _, contact in ipairs(contacts) do self.sum = self.sum + contact.normal:dot(player.velocity) end
  end,
})

-- It finds the very instruction on which its budget ends, and fails in other ways too.
ability("edge", {
  state = { turns = 19000 },
  before_move = function(self, _, input)
    if not input.pressed.hook then return end
    assert(math.random(4) > 1)
    for _ = 1, self.turns do end
    self.turns = self.turns + 37
  end,
})

weapon("scatter", {
  speed = 25, rate = 3, gravity = 9, pellets = 3, spread = 6, bounces = 3, fuse = 1.2, clip = 5,
  splash = { radius = 4, damage = 6, push = 5 },
})

thing("barrel", { solid = true, loose = true, health = 60, respawn_time = 3 })
