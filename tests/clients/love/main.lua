-- Draws the frames of job.json in each picture format, into the folder `drawn`.
-- LÖVE has no JSON parser, so patterns pick out the few fields that are needed.

local function numbers(text)
  local found = {}
  for number in text:gmatch("%d+") do
    table.insert(found, tonumber(number))
  end
  return unpack(found)
end

local function draw_page(file, cell, columns)
  local data = love.filesystem.read("output/a/" .. file)
  local page = love.graphics.newImage("output/a/" .. data:match('"image": "(.-)"'))
  for index, frame, trim in data:gmatch('"blob(%d+)": {"frame":(%b{}).-"spriteSourceSize":(%b{})') do
    local x, y, width, height = numbers(frame)
    local left, top = numbers(trim)
    local quad = love.graphics.newQuad(x, y, width, height, page:getDimensions())
    love.graphics.draw(page, quad, index % columns * cell + left, math.floor(index / columns) * cell + top)
  end
  for other in (data:match('"related_multi_packs": (%b[])') or ""):gmatch('"(.-)"') do
    draw_page(other, cell, columns)
  end
end

function love.errorhandler(message)
  io.stderr:write(message)
  os.exit(1)
end

function love.load()
  local job = love.filesystem.read("job.json")
  for image in job:match('"images":(%b[])'):gmatch('"(.-)"') do
    local canvas = love.graphics.newCanvas(numbers(job:match('"size":(%b[])')))
    canvas:renderTo(function()
      love.graphics.clear(128 / 255, 128 / 255, 128 / 255, 1)
      local file = image == "png" and "a.json" or "a." .. image .. ".json"
      draw_page(file, tonumber(job:match('"cell":(%d+)')), tonumber(job:match('"columns":(%d+)')))
    end)
    local out = assert(io.open("drawn/" .. image .. ".png", "wb"))
    out:write(canvas:newImageData():encode("png"):getString())
    out:close()
  end
  love.event.quit()
end
