-- Draws the frames of job.json into drawn.png, with the code of docs/engines.md in snippet.lua.
-- luacheck: globals json loadPage drawFrame

-- LÖVE has no JSON parser. The JSON here has no brackets in its text, so it is nearly Lua.
json = {
  decode = function(text)
    local lua = text:gsub("%[", "{"):gsub("%]", "}"):gsub('("[^"]*"):', "[%1]=")
    return assert(loadstring("return " .. lua))()
  end,
}
require("snippet")

local function drawAtlas(atlas)
  local pages = { loadPage(atlas.folder, atlas.stem .. ".json") }
  for _, file in ipairs(pages[1].meta.related_multi_packs) do
    table.insert(pages, loadPage(atlas.folder, file))
  end
  for _, page in ipairs(pages) do
    for _, draw in ipairs(atlas.draws) do
      if page.frames[draw.frame] then
        love.graphics.origin()
        love.graphics.translate(draw.x, draw.y)
        love.graphics.scale(draw.zoom)
        drawFrame(page, draw.frame, 0, 0)
      end
    end
  end
end

function love.errorhandler(message)
  io.stderr:write(message)
  os.exit(1)
end

function love.load()
  local job = json.decode(love.filesystem.read("job.json"))
  local canvas = love.graphics.newCanvas(unpack(job.size))
  canvas:renderTo(function()
    love.graphics.clear(128 / 255, 128 / 255, 128 / 255, 1)
    for _, atlas in ipairs(job.atlases) do
      drawAtlas(atlas)
    end
  end)
  local out = assert(io.open("drawn.png", "wb"))
  out:write(canvas:newImageData():encode("png"):getString())
  out:close()
  love.event.quit()
end
