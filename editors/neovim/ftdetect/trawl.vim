autocmd BufRead,BufNewFile *.trawl setlocal filetype=trawl
