-- Moves to copy. Each file stands alone, and they run in this order.
require("dash")
require("wall_run")
require("double_jump")
require("slide")
require("jetpack")
