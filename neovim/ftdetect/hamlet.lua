vim.filetype.add({ extension = { hamlet = "hamlet" } })
