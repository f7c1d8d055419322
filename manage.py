#!/usr/bin/env python3
from caderninho.cli import main

if __name__ == "__main__":
    main()
