-- Spends bytes on a script API: each few choose an object, a member, and what to pass to it or set it to. What comes
-- back joins the pool. `NAMES`, with a list for each class, and `BYTES` are set above this.
-- luacheck: read globals NAMES BYTES
local VALUES = {
  0, 1, -1, 2, 7, 0.5, 30, 255, 256, 65536, 2 ^ 31, -2 ^ 63, math.maxinteger, 1e-320, 1e308, 1 / 0, 0 / 0, true, false,
  "", "rifle", "rocket", "gun", "boomerang", "flag", "barrel", "crate", "aircraft", "door", "lift", "red flag",
  "doorway", "jump", "fire", "reload", "join", "damage", "hit", "touch", "key", "highest",
  "\255\0\n%s", ("long"):rep(80), "[[1,",
  vec(0, 0, 0), vec(0, 1, 10), vec(5, -3, -12), vec(30000, 30000, -30000), { 1, 2, 3 }, { x = 1e300, y = 0, z = 0 },
  {}, { team = 1, skill = 2 }, { gravity = 900 }, { body = { radius = 0.1, height = 9 } }, { a = { b = { {} } } },
}

-- `attempt` is pcall, where there is one.
local function spend(at, pool, attempt)
  local function choose(list)
    at = at + 1
    return list[(BYTES[at] or 0) % #list + 1]
  end
  local function argument()
    local sort = choose { "value", "value", "value", "pooled", "function", "nothing" }
    if sort == "function" then return function(...) return spend(at + 7, { pool[1], ... }, attempt) end end
    return sort ~= "nothing" and choose(sort == "value" and VALUES or pool) or nil
  end
  local function step()
    local object, how = choose(pool), choose { "call", "method", "method", "set" }
    local name = choose(choose(NAMES))
    local a, b, c = argument(), argument(), argument()
    if how == "set" then object[name] = a end
    local member = object[name]
    if type(member) ~= "function" then return member end
    if how == "call" then return member(a, b, c) end
    return member(object, a, b, c)
  end
  for _ = 1, 6 do
    local worked, result = attempt(step)
    if worked and (type(result) == "table" or type(result) == "userdata") then pool[#pool + 1] = result end
  end
  return argument()
end

return spend
